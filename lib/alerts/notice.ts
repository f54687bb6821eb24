import type { Kind } from "@/lib/findings/kinds";
import type { Finding, Impact, Onset, ProblemPlace } from "@/lib/findings/types";
import type { Filters } from "@/lib/records/dimensions";

/** Mildest first. */
export const ALERT_SEVERITIES = ["warning", "critical"] as const;
export type AlertSeverity = (typeof ALERT_SEVERITIES)[number];

export type AlertEvent = "firing" | "worsened" | "resolved" | "test";

/** Why an alert got worse. */
export const WORSENINGS = ["critical", "spread"] as const;
export type Worsening = (typeof WORSENINGS)[number];

/** Why it ended: healthy traffic, or a change after which its episodes are no longer found. */
export const ENDINGS = ["recovered", "thresholds", "budgets", "prices", "rules", "records"] as const;
export type Ending = (typeof ENDINGS)[number];

/** As much of a finding as a message carries. */
export type ToldFinding = Pick<
  Finding,
  "id" | "severity" | "scope" | "place" | "title" | "advice" | "turns" | "first_seen" | "last_seen"
> & { kind: Kind | typeof TEST_KIND | typeof DAMAGE_KIND; impact?: Impact };

/** The whole of a problem, or of as much of it as the channel may see. */
export interface ToldProblem {
  title: string;
  impact: Impact;
  onset: Onset;
  /** The worst of them. */
  places: Pick<ProblemPlace, "place" | "severity" | "state" | "turns">[];
  total_places: number;
  total_findings: number;
}

/** What a receiver that holds alerts open knows one by. It tells nobody of a change to one, so each worsening is a new stage. */
export interface Stage {
  severity: AlertSeverity;
  place: Filters;
}

/** What one message says, whatever the channel. It is stored, so that a retry says the same. 0.1.0 wrote no optional field. */
export interface Notice {
  /** Shared by all messages about one problem on one channel. */
  alertId: string;
  event: AlertEvent;
  reason?: Worsening | Ending;
  /** The highest that the alert has reached. */
  severity: AlertSeverity;
  /** The alert as it opened. A problem's head may change, and receivers know an alert by what it first was. */
  opened: Stage & { at: string; kind: string };
  /** The stages since. */
  raised?: Stage[];
  at: string;
  problem?: ToldProblem;
  finding: ToldFinding;
  /** The worst of the problem's other findings. */
  related: ToldFinding[];
  /** All that the alert covers. */
  findingIds?: string[];
  url: string;
}

/** The kind of the made-up finding that the test button sends. */
export const TEST_KIND = "test";

/** The kind of an alert about Turnlog's own damaged files. Such an alert's id begins with it. */
export const DAMAGE_KIND = "store_damaged";

export function noticeOf(row: { notice: string }): Notice {
  return JSON.parse(row.notice);
}

/** Oldest first. All but the last are over. */
export function listStages({ opened, raised, severity }: Notice): [Stage, ...Stage[]] {
  return [opened, ...(raised ?? (severity === opened.severity ? [] : [{ severity, place: opened.place }]))];
}

export function currentStage(notice: Notice): Stage {
  return listStages(notice).at(-1) ?? notice.opened;
}
