import type { Kind } from "@/lib/findings/kinds";
import type { Finding, Impact } from "@/lib/findings/types";
import type { Filters } from "@/lib/records/dimensions";

/** Mildest first. */
export const ALERT_SEVERITIES = ["warning", "critical"] as const;
export type AlertSeverity = (typeof ALERT_SEVERITIES)[number];

export type AlertEvent = "firing" | "worsened" | "resolved" | "test";

/** As much of a finding as a message carries. */
export type ToldFinding = Pick<
  Finding,
  "id" | "severity" | "scope" | "place" | "title" | "advice" | "turns" | "first_seen" | "last_seen"
> & { kind: Kind | typeof TEST_KIND; impact?: Impact };

/** What one message says, whatever the channel. It is stored, so that a retry says the same. */
export interface Notice {
  /** Shared by all messages about one problem on one channel. */
  alertId: string;
  event: AlertEvent;
  /** The highest that the alert has reached. */
  severity: AlertSeverity;
  /** The alert as it opened. A problem's head may change, and receivers know an alert by what it first was. */
  opened: { at: string; kind: string; place: Filters; severity: AlertSeverity };
  at: string;
  finding: ToldFinding;
  /** The other findings about the same turns. */
  related: ToldFinding[];
  url: string;
}

/** The kind of the made-up finding that the test button sends. */
export const TEST_KIND = "test";

export function noticeOf(row: { notice: string }): Notice {
  return JSON.parse(row.notice);
}
