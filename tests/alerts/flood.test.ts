import { expect, test } from "vitest";
import { channelHealth } from "@/lib/alerts/channel-health";
import { checkAlerts } from "@/lib/alerts/check";
import { DAY } from "@/lib/time/units";
import { openTestApp } from "../support/app";
import { sendRecords } from "../support/send-records";
import { listening } from "./rig";

const app = await openTestApp();

test("more problems than a statement has parameters, with names that JSON columns refuse, are all queued", async () => {
  await listening(app);
  const now = Date.now();
  const turns = Array.from({ length: 1100 * 12 }, (_, id) => {
    const reply = { stop_reason: "length", output_tokens: 100, max_output_tokens: 100, text_length: 9, cost_usd: 0.01 };
    return { id: `${id}`, ts: now - id, service: `s${id % 1100}`, model: "odd\0name", ...reply };
  });
  await sendRecords(app, turns);
  await checkAlerts(app);
  expect(await channelHealth(app.settings)).toMatchObject([{ open_alerts: 1100, pending: 1100 }]);
  await checkAlerts(app, now + 2 * DAY);
  await checkAlerts(app, now + 10 * DAY);
  expect(await channelHealth(app.settings)).toMatchObject([{ open_alerts: 0, pending: 1100 }]);
});
