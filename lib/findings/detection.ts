import type { KeyedPlace, Place } from "@/lib/queries/findings/series";
import { spanOfBuckets, type Timeline } from "@/lib/queries/findings/timeline";
import type { TurnRule } from "@/lib/queries/findings/turn-sets";
import type { Filters } from "@/lib/records/dimensions";
import type { Outcome } from "@/lib/records/outcome";
import type { Span } from "@/lib/time/units";
import type { Facts } from "./facts";
import type { History, Traffic } from "./history";
import type { Kind, Severity } from "./kinds";
import type { Evidence, Impact } from "./types";

/** The part of a place that a finding is about, and sometimes more. "" is absent, or several services. */
export type Where = Partial<Place> & { service: string; provider?: string; session?: string };

/** Times are in epoch milliseconds. */
export interface Timing {
  spans: Span[];
  firstSeen: number;
  lastSeen: number;
  /** Null when the fault is older than all that was read. */
  began: number | null;
  /** Set where `began` is known only to the bucket: the latest that it can have been. */
  beganBy?: number;
  reopened: boolean;
  resolvedAt: number | null;
}

/** What is counted though it is no turn, such as compactions or rejected records: how many there were at each time. */
export interface AmongEvents {
  among: "events";
  times: readonly (readonly [time: number, count: number])[];
}

/** Words, and between them figures of the impact, which each range fills in. `unknown` stands in for a null. */
export type TitleParts = readonly (
  | string
  | { figure: "turns" | "users"; one: string; many?: string; unknown?: string }
)[];

/** A plain text speaks of the whole episode. */
export type Title = string | TitleParts;

/** What a detector says. The id, onset, state and impact are added to all alike. */
export interface Detection extends Timing {
  kind: Kind;
  /** Tells apart the findings of one kind in one place. */
  variant?: string;
  where: Where;
  /** What selects its turns within `where`. */
  narrowedTo?: Filters;
  /** Those of its turns, from a detector that reads further back than the timeline. */
  places?: readonly KeyedPlace[];
  /** The outcomes of its turns, where `narrowedTo` names none. With none at all, it shares turns with no finding. */
  outcomes?: readonly Outcome[];
  severity: Severity;
  title: Title;
  advice: string;
  evidence: Evidence;
  /** Which turns it is about, within `where`, `narrowedTo` and `spans`. */
  turnCount: TurnRule | AmongEvents;
  /** What is known better than `turnCount` can tell. `turns` counts only where that count was cut short. */
  impact?: Partial<Impact>;
  /** The worst few, worst first. */
  sessions?: string[];
  /** Every session that is known to show it, so that each one's page can say so. */
  allSessions?: string[];
}

export type Detector = (facts: Facts) => Promise<Detection[]>;

export function filtersOf(where: Where): Filters {
  const named = Object.entries(where).filter(([name, value]) => name !== "service" || value !== "");
  return Object.fromEntries(named.map(([name, value]) => [name, [value]]));
}

/** "video/rewrite", for a sentence. */
export function nameOf({ service, route }: Where): string {
  return route ? `${service}/${route}` : service;
}

/** A history in times. `seen` gives the first and last evidence in each bucket, or 0. */
export function timingOf(
  timeline: Timeline,
  { first, last, reopened, resolvedAt }: History,
  seen: { first_ts: readonly number[]; last_ts: readonly number[] },
): Timing {
  const during = (times: readonly number[]): number[] => times.slice(first, last + 1).filter(Boolean);
  const firstSeen = Math.min(...during(seen.first_ts));
  return {
    spans: [spanOfBuckets(timeline, first, last)],
    firstSeen,
    lastSeen: Math.max(...during(seen.last_ts)),
    began: first === 0 ? null : firstSeen,
    reopened,
    resolvedAt,
  };
}

/** The same for a fault whose own turns have no times, so that those of the traffic in its buckets stand in. */
export function roughTimingOf(
  timeline: Timeline,
  history: History,
  traffic: Omit<Traffic, "total">,
  bad: readonly number[],
): Timing {
  const whereBad = (times: readonly number[]): number[] => times.map((time, bucket) => (bad[bucket] ? time : 0));
  const timing = timingOf(timeline, history, {
    first_ts: whereBad(traffic.first_ts),
    last_ts: whereBad(traffic.last_ts),
  });
  return { ...timing, beganBy: traffic.last_ts[history.first] };
}
