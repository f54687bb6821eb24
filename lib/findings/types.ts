import type { Filters } from "@/lib/records/dimensions";
import type { Kind, Severity } from "./kinds";

/** Only healthy traffic makes a finding `resolved`. One that merely leaves the range was never seen to end. */
export type State = "open" | "acknowledged" | "resolved";

export type Unit = "share" | "turns" | "tokens" | "bytes" | "dollars";

export interface SeriesEvidence {
  type: "series";
  caption: string;
  unit: Unit;
  /** The length of a bucket in milliseconds. */
  interval: number;
  /** `value` is null where there was no traffic. `bad` marks the buckets that the finding covers. */
  points: { start: string; value: number | null; bad: boolean }[];
  line?: { label: string; value: number };
}

export interface BarsEvidence {
  type: "bars";
  caption: string;
  unit: Unit;
  bars: { label: string; value: number; bad: boolean }[];
}

/** The chart that shows a finding to be true. */
export type Evidence = SeriesEvidence | BarsEvidence;

/** Null is unknown, never zero. */
export interface Impact {
  turns: number;
  users: number | null;
  cost_usd: number | null;
  /** Whether `cost_usd` is what the turns cost, or what they cost above their usual. */
  cost_is: "spent" | "extra";
  unpriced_turns: number;
  partial_turns: number;
  /** Only some of very many turns or sessions were read, so the true figures may be higher. */
  at_least: boolean;
}

/** How the latest stretch of a fault began. */
export interface Onset {
  /** It can be before the range. Null when the fault is older than all that was read. */
  at: string | null;
  /** The release that first ran just before. */
  version: { name: string; previous: string; first_seen: string } | null;
  marker: { title: string; ts: string } | null;
}

export interface Acknowledgement {
  by: string;
  at: string;
  note: string | null;
}

export interface Mute {
  by: string;
  at: string;
  reason: string;
  /** Null is for good. */
  until: string | null;
}

/** One fault in one place, as the API shows it. Times are ISO 8601. */
export interface Finding {
  /** The same for this kind and place whatever the range, filters and figures. */
  id: string;
  kind: Kind;
  severity: Severity;
  state: State;
  /** The filters that select its turns. */
  scope: Filters;
  /** `scope` without `outcome`: the healthy turns too, as an incident or a rate needs them. */
  place: Filters;
  /** Further parameters of `turns` that come closer to its turns than `scope`. Null if they cannot be listed. */
  turn_search: Record<string, string[]> | null;
  title: string;
  advice: string;
  turns: number;
  first_seen: string;
  last_seen: string;
  /** There is evidence from the last 15 minutes. */
  live: boolean;
  resolved_at: string | null;
  /** It had ended on healthy traffic, and came back. */
  reopened: boolean;
  /** The stretches of the range that its figures cover, oldest first. */
  spells: { from: string; to: string }[];
  onset: Onset;
  impact: Impact;
  evidence: Evidence;
  /** Sessions that show the fault, worst first. */
  sessions: string[];
  acknowledgement: Acknowledgement | null;
  mute: Mute | null;
}

/** Findings that share turns, directly or through another: one cause, and so one alert. */
export interface Problem {
  /** The head's id. A more specific finding may take over as head, so match problems over time by their findings. */
  id: string;
  /** The most specific of the worst findings that have not resolved. */
  head: Finding;
  /** The head first. */
  findings: Finding[];
  severity: Severity;
  state: State;
  /** A muted finding is never grouped with one that is not, so this holds for all of them. */
  muted: boolean;
  /** A finding above `info` that has not resolved has evidence from the last 15 minutes. */
  live: boolean;
  first_seen: string;
  last_seen: string;
}
