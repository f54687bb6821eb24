import type { Fault } from "@/lib/queries/findings/faults";
import { count, percent } from "@/lib/text/figures";
import { type Timing, timingOf } from "./detection";
import { seriesEvidence } from "./evidence";
import type { Activity, Facts } from "./facts";
import { covers, type History, type Rule, sumIn, traceHistory } from "./history";
import { commonest, sumOf } from "./rates";
import type { SeriesEvidence } from "./types";

export interface Sought extends Partial<Pick<Rule, "least" | "rise">>, Pick<Rule, "limit"> {
  faults: readonly Fault[];
  /** The turns among which they are counted. By default, the judged ones. */
  among?: readonly number[];
  /** Which of a fault's turns count. By default, all. */
  counting?: "turns" | "paid";
}

/** Faults that are clearly more than strays. */
export interface Recurrence {
  history: History;
  timing: Timing;
  /** Those inside its stretches. */
  faults: Fault[];
  /** The last few, which are the ones to advise on. */
  latest: Fault[];
  /** Its turns in each bucket, and in all its stretches. */
  bad: number[];
  turns: number;
  /** "12.5%" and "150 of 1,200". */
  rate: string;
  counts: string;
  /** Critical unless retries are making the turns good. */
  severity: "warning" | "critical";
  /** Puts, before the advice, that retries are hiding the fault if they are. */
  advising(advice: string): string;
  chart(caption: string): SeriesEvidence;
}

/** A stray from an older release must not date the fault before the release that brought it. */
function onsetOf(faults: readonly Fault[], bucket: number): number | undefined {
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

export function recurrence(
  { timeline, thresholds }: Facts,
  { series }: Activity,
  sought: Sought,
): Recurrence | undefined {
  const {
    among: total = series.judged_turns,
    counting = "turns",
    least = thresholds.least_turns,
    limit,
    rise,
  } = sought;
  const faults = sought.faults.filter((fault) => fault[counting] > 0);
  if (sumOf(faults, (fault) => (fault.bucket >= timeline.first ? fault[counting] : 0)) < least) return undefined;
  const blank = (): number[] => timeline.starts.map(() => 0);
  const [bad, lost, first_ts, last_ts] = [blank(), blank(), blank(), blank()];
  for (const fault of faults) {
    const { bucket } = fault;
    bad[bucket] = (bad[bucket] ?? 0) + fault[counting];
    lost[bucket] = (lost[bucket] ?? 0) + Math.min(fault[counting], fault.undelivered);
    first_ts[bucket] ||= fault.first_ts;
    last_ts[bucket] = Math.max(last_ts[bucket] ?? 0, fault.last_ts);
  }

  const rule = { limit, least, healthyMinutes: thresholds.healthy_minutes };
  const history = traceHistory({ ...series, bad, total }, { ...rule, rise }, timeline.first);
  if (!history) return undefined;
  const losing = traceHistory(
    { ...series, bad: lost, total },
    { ...rule, least: thresholds.least_turns },
    timeline.first,
  );
  const timing = timingOf(timeline, history, { first_ts, last_ts });
  const turns = sumIn(history.stretches, bad);
  // The two come from reads a moment apart.
  const of = Math.max(turns, sumIn(history.stretches, total));
  const inside = faults.filter((fault) => covers(history.stretches, fault.bucket));
  const latest = lastFew(inside);
  const critical = losing !== undefined && (losing.resolvedAt === null || history.resolvedAt !== null);
  return {
    history,
    timing: { ...timing, began: timing.began && (onsetOf(faults, history.began) ?? timing.began) },
    faults: inside,
    latest,
    bad,
    turns,
    rate: percent(turns / of),
    counts: `${count(turns)} of ${count(of)}`,
    severity: critical ? "critical" : "warning",
    advising: (advice) =>
      !critical && latest.some((fault) => fault.undelivered < fault.turns)
        ? `Retries are hiding this from users, and you pay for both calls. ${advice}`
        : advice,
    chart: (caption) =>
      seriesEvidence(timeline, caption, "share", {
        part: bad,
        whole: total,
        stretches: history.stretches,
        line: { label: "Threshold", value: limit },
      }),
  };
}
