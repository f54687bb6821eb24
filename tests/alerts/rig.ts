import { onTestFinished } from "vitest";
import { CHANNEL_INPUT } from "@/lib/alerts/channel-input";
import { addChannel, removeChannel } from "@/lib/alerts/channels";
import { checkAlerts } from "@/lib/alerts/check";
import type { Notice } from "@/lib/alerts/notice";
import { channelsWithWork, drain } from "@/lib/alerts/send";
import type { App } from "@/lib/server/app";
import { MINUTE } from "@/lib/time/units";
import { type Answer, startReceiver } from "../support/receiver";

export const ROUTING_KEY = "0123456789abcdef0123456789abcdef";

/** A channel that lasts for one test. */
export async function channelFor(app: App, input: object) {
  const channel = await addChannel(app.settings, CHANNEL_INPUT.parse(input));
  onTestFinished(() => removeChannel(app.settings, channel.id).catch(() => undefined));
  return channel;
}

/** The same, with a receiver of its own. */
export async function listening(app: App, input: object = {}, usual?: Answer, path = "/hook") {
  const receiver = await startReceiver(usual);
  onTestFinished(receiver.close);
  const channel = await channelFor(app, { type: "webhook", url: receiver.url + path, ...input });
  return Object.assign(receiver, { channel });
}

export async function sendAll(app: App) {
  await Promise.all((await channelsWithWork(app)).map((channel) => drain(app, channel)));
}

/** One round of the background work. */
export async function tick(app: App, now?: number) {
  await app.episodes.catchUp(now);
  await checkAlerts(app, now);
  await sendAll(app);
}

/** The clock that `traffic` goes by, so many minutes ago. */
export const minutesAgo = (minutes: number) => Date.now() - minutes * MINUTE;

export function noticeWith(changes: Partial<Notice> = {}, finding: Partial<Notice["finding"]> = {}): Notice {
  const at = new Date().toISOString();
  const place = { env: ["prod"], service: ["video"], route: ["rewrite"], model: ["gpt-4o"] };
  return {
    alertId: "alert-1",
    event: "firing",
    severity: "critical",
    opened: { at, kind: "truncation", place, severity: "critical" },
    at,
    finding: {
      id: "truncation-1",
      kind: "truncation",
      severity: "critical",
      scope: place,
      place,
      title: "12.5% of replies were cut off.",
      advice: "Raise the cap.",
      turns: 150,
      first_seen: at,
      last_seen: at,
      ...finding,
    },
    related: [],
    url: "https://turnlog.example/findings/truncation-1?from=1&to=2",
    ...changes,
  };
}
