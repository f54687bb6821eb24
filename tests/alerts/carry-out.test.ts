import { expect, test } from "vitest";
import { carryOut } from "@/lib/alerts/carry-out";
import { channelHealth } from "@/lib/alerts/channel-health";
import { findChannel } from "@/lib/alerts/channels";
import type { OpenAlert } from "@/lib/alerts/plan";
import { watchFindings } from "@/lib/alerts/watch";
import { openTestApp } from "../support/app";
import { listening, noticeWith } from "./rig";

const app = await openTestApp();

function alertFor(alertId: string): OpenAlert {
  // PostgreSQL's JSON would refuse this title.
  const notice = noticeWith({ alertId }, { title: "odd\0name \ud800" });
  return { muted: false, watch: watchFindings([alertId], notice), notice };
}

const opening = (open: OpenAlert[]) => ({ open, notices: open.map(({ notice }) => notice), quietNotices: [] });

test("of two plans made from the same view, one is carried out", async () => {
  const channel = await findChannel(app.settings, (await listening(app)).channel.id);
  await Promise.all(["a", "b"].map((id) => carryOut(app.settings, channel, [], opening([alertFor(id)]), Date.now())));
  expect(await channelHealth(app.settings)).toMatchObject([{ open_alerts: 1, pending: 1 }]);
});

test("more alerts than a statement has parameters can open and be muted at once", async () => {
  const { id } = (await listening(app)).channel;
  const open = Array.from({ length: 1100 }, (_, index) => alertFor(`flood-${index}`));
  await carryOut(app.settings, await findChannel(app.settings, id), [], opening(open), Date.now());
  expect(await channelHealth(app.settings)).toMatchObject([{ open_alerts: 1100, pending: 1100 }]);

  const muting = { ...opening([]), open: open.map((alert) => ({ ...alert, muted: true })) };
  await carryOut(app.settings, await findChannel(app.settings, id), open, muting, Date.now());
  expect(await channelHealth(app.settings)).toMatchObject([{ open_alerts: 0, pending: 0 }]);
});
