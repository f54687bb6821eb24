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

/** How an episode began. */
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
  /** The id of its latest episode in the range, which gives it its words, onset and state. */
  episode: string;
  kind: Kind;
  severity: Severity;
  state: State;
  /** The filters that select its turns. */
  scope: Filters;
  /** `scope` without `outcome`: the healthy turns too, as an incident or a rate needs them. */
  place: Filters;
  /** The parameters with which `turns` and `explain` take exactly its turns. Null if it counts something else. */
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

/** One run of a finding, from onset to recovery. Only `impact` and `title` depend on the range. */
export interface ProblemEpisode
  extends Pick<Finding, "title" | "severity" | "state" | "resolved_at" | "reopened" | "impact"> {
  /** Its finding and its first sign, so it changes only if that does. */
  id: string;
  finding: string;
  /** Its onset, or its first sign where that is not known. */
  began: string;
  last_seen: string;
  /** These two stay after it has ended. */
  acknowledgement: Acknowledgement | null;
  mute: Mute | null;
}

/** An env, service, route and model in which a problem shows, or as much of one as its findings name. */
export interface ProblemPlace {
  place: Filters;
  severity: Severity;
  state: State;
  turns: number;
  /** The ids of its findings, the worst first. */
  findings: string[];
}

/** Findings that have one cause, and so give one alert. */
export interface Problem {
  /** The head's id. A more specific finding may take over as head, so match problems over time by their findings. */
  id: string;
  /** Of the whole. */
  title: string;
  /** The most specific of the worst findings that have not resolved. */
  head: Finding;
  /** The head first. */
  findings: Finding[];
  /** Worst first. */
  places: ProblemPlace[];
  /** Those of its findings in the range, newest first. */
  episodes: ProblemEpisode[];
  /** Each turn and user once. */
  impact: Impact;
  /** That of its earliest episode, in the range or not. */
  onset: Onset;
  severity: Severity;
  /** `open` until it is acknowledged in each service and env where it goes on, and again after a relapse. */
  state: State;
  /** A muted finding is never grouped with one that is not, so this holds for all of them. */
  muted: boolean;
  /** A finding above `info` that has not resolved has evidence from the last 15 minutes. */
  live: boolean;
  first_seen: string;
  last_seen: string;
}
