import type { Fault } from "@/lib/queries/findings/faults";
import { count, decimal, percent } from "@/lib/text/figures";
import { type Timing, timingOf } from "./detection";
import { seriesEvidence } from "./evidence";
import type { Activity, Facts } from "./facts";
import {
  covers,
  type History,
  type Rule,
  ruleOf,
  sumIn,
  type TracedHistory,
  type Traffic,
  traceHistory,
} from "./history";
import { commonest, sumOf } from "./rates";
import { type Thresholds, thresholdsFor } from "./thresholds";
import type { SeriesEvidence } from "./types";

export interface Sought extends Partial<Pick<Rule, "least" | "rise">>, Pick<Rule, "limit"> {
  /** Oldest first. */
  faults: readonly Fault[];
  /** Which of a fault's turns count. By default, all. */
  counting?: "turns" | "paid";
  /** Whether a mere rise is critical too, if it leaves users without their replies. */
  riseIsCritical?: boolean;
}

/** One episode of faults that are clearly more than strays. */
export interface Recurrence {
  history: History;
  timing: Timing;
  /** Those inside it. */
  faults: Fault[];
  /** The last few, which are the ones to advise on. */
  latest: Fault[];
  /** The fault's turns in each bucket of the timeline. */
  bad: number[];
  /** Its own turns, and their share of all. */
  turns: number;
  share: number;
  /** "12.5%" and "150 of 1,200". */
  rate: string;
  counts: string;
  /** Whether it is under the threshold, and a fault only against the past. */
  isRise: boolean;
  /** Whether retries are making most of its turns good. */
  isHidden: boolean;
  /** Critical if users are clearly left with its turns. */
  severity: "warning" | "critical";
  /** Puts, before the advice, which rule holds it if the threshold does not, and that retries hide it if they do. */
  advising(advice: string): string;
  chart(caption: string): SeriesEvidence;
}

/** A stray from an older release must not date the fault before the release that brought it. */
function findOnset(faults: readonly Fault[], bucket: number): number | undefined {
  const opening = faults.filter((fault) => fault.bucket === bucket);
  const version = commonest(opening, (fault) => fault.version)?.value;
  return opening.find((fault) => fault.version === version)?.first_ts;
}

const RECENT_TURNS = 12;

function lastFew(faults: readonly Fault[]): Fault[] {
  let turns = 0;
  const oldest = faults.findLast((fault) => {
    turns += fault.turns;
    return turns >= RECENT_TURNS;
  });
  return faults.filter((fault) => fault.bucket >= (oldest?.bucket ?? 0));
}

function describeRise({ limit, rise }: Sought, { bar }: TracedHistory): string {
  const under = limit < 1 ? `This is under the threshold of ${percent(limit)}, but` : "This is";
  return `${under} over ${decimal(rise?.factor)} times its own past rate of ${percent(bar.past ?? 0)}.`;
}

/** The episodes of a fault among some traffic, oldest first. */
export function traceRecurrences(
  { timeline }: Facts,
  thresholds: Thresholds,
  traffic: Traffic,
  sought: Sought,
): Recurrence[] {
  const { counting = "turns", least = thresholds.least_turns, limit, rise } = sought;
  const faults = sought.faults.filter((fault) => fault[counting] > 0);
  const blank = (): number[] => timeline.starts.map(() => 0);
  const [bad, lost, first_ts, last_ts] = [blank(), blank(), blank(), blank()];
  for (const fault of faults) {
    const { bucket } = fault;
    bad[bucket] = (bad[bucket] ?? 0) + fault[counting];
    lost[bucket] = (lost[bucket] ?? 0) + Math.min(fault[counting], fault.turns - fault.recovered);
    first_ts[bucket] ||= fault.first_ts;
    last_ts[bucket] = Math.max(last_ts[bucket] ?? 0, fault.last_ts);
  }
  const rule = ruleOf(thresholds, limit);
  const histories = traceHistory({ ...traffic, bad }, { ...rule, least, rise }, timeline.first);
  if (histories.length === 0) return [];
  const losses = traceHistory({ ...traffic, bad: lost }, sought.riseIsCritical ? { ...rule, rise } : rule, 0);

  return histories.map((history) => {
    const timing = timingOf(timeline, history, { first_ts, last_ts });
    const turns = sumIn(history, bad);
    // The two come from reads a moment apart.
    const of = Math.max(turns, sumIn(history, traffic.total));
    const inside = faults.filter((fault) => covers(history, fault.bucket));
    const latest = lastFew(inside);
    const isLosing = losses.some(
      ({ first, last, resolvedAt }) =>
        first <= history.last && last >= history.first && (resolvedAt === null || history.resolvedAt !== null),
    );
    const isHidden = !isLosing && 2 * sumOf(latest, (fault) => fault.recovered) > sumOf(latest, (fault) => fault.turns);
    const isRise = turns <= of * limit && history.bar.limit < limit;
    const preface = [
      isRise && describeRise(sought, history),
      isHidden &&
        `Retries are hiding this from users${latest.some((fault) => fault.output_sum > 0) ? ", and you pay for both calls" : ""}.`,
    ];
    const line = isRise
      ? { label: "Limit from its past", value: history.bar.limit }
      : { label: "Threshold", value: limit };
    return {
      history,
      timing: { ...timing, began: timing.began && (findOnset(inside, history.first) ?? timing.began) },
      faults: inside,
      latest,
      bad,
      turns,
      share: turns / of,
      rate: percent(turns / of),
      counts: `${count(turns)} of ${count(of)}`,
      isRise,
      isHidden,
      severity: isLosing ? "critical" : "warning",
      advising: (advice) => [...preface, advice].filter(Boolean).join(" "),
      chart: (caption) =>
        seriesEvidence(timeline, caption, "share", { part: bad, whole: traffic.total, stretch: history, line }),
    };
  });
}

/** The episodes of a fault at one place. `among` are the turns that it is counted among: by default, the judged ones. */
export function recurrence(
  facts: Facts,
  { place, series }: Activity,
  sought: Sought & { among?: readonly number[] },
): Recurrence[] {
  const thresholds = thresholdsFor(facts.thresholds, place.service);
  if (sumOf(sought.faults, (fault) => fault.turns) < (sought.least ?? thresholds.least_turns)) return [];
  return traceRecurrences(facts, thresholds, { ...series, total: sought.among ?? series.judged_turns }, sought);
}
