import type { Filters } from "@/lib/records/dimensions";

/** Mildest first. */
export const ALERT_SEVERITIES = ["warning", "critical"] as const;
export type AlertSeverity = (typeof ALERT_SEVERITIES)[number];

export type AlertEvent = "firing" | "worsened" | "resolved" | "test";

/** As much of a finding as a message carries. */
export type ToldFinding = {
  id: string;
  kind: string;
  severity: string;
  scope: Filters;
  title: string;
  advice: string;
  turns: number;
  first_seen: string;
  last_seen: string;
};

/** What one message says, whatever the channel. It is stored, so that a retry says the same. */
export type Notice = {
  /** Shared by all messages about one problem on one channel. */
  alertId: string;
  event: AlertEvent;
  /** The highest that the alert has reached. */
  severity: AlertSeverity;
  /** The alert as it opened. A problem's head may change, and receivers know an alert by what it first was. */
  opened: { at: string; kind: string; scope: Filters; severity: AlertSeverity };
  at: string;
  finding: ToldFinding;
  /** The other findings about the same turns. */
  related: ToldFinding[];
  url: string;
};

export function noticeOf(row: { notice: unknown }): Notice {
  return row.notice as Notice;
}
