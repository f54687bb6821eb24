import { bucketAt, PAST, type Timeline } from "@/lib/queries/findings/timeline";
import { MINUTE } from "@/lib/time/units";
import { covers, type History, type Stretch, sumIn } from "./history";
import type { JudgedPlace } from "./occurrences";
import { sumOf } from "./rates";

/** The fewest turns that show a level. */
const LEAST_TURNS = 40;

/** Standard errors from which a fall is clear. It is high because every bucket is tried as its start. */
const CLEAR_ERRORS = 5;

/** How much one turn is taken to stray from the level, as a share of it, until this many buckets show more. */
const ASSUMED = { scatter: 0.5, buckets: 4 };

/** Cold turns blunt a fall, so one that is this much smaller than is sought still gets a closer look. */
const BLUNTED = 1.4;

export interface Fall extends History {
  /** The cached share before it, cold turns included. */
  usual: number;
}

/** The turns of a stretch that had sessions and cache counts, and the share of their input that was cached. */
interface Level {
  turns: number;
  input: number;
  share: number;
}

function measure({ series }: JudgedPlace, stretch: Stretch): Level {
  let turns = 0;
  for (let at = stretch.first; at <= stretch.last; at++)
    turns += series.session_tokens[at] ? (series.turns[at] ?? 0) : 0;
  const input = sumIn(stretch, series.session_tokens);
  return { turns, input, share: sumIn(stretch, series.cached_tokens) / input };
}

/** A fall ends once enough turns, for long enough, have been back above `bar`. */
function followFall(activity: JudgedPlace, first: number, bar: number): Omit<History, "reopened"> {
  const { series, thresholds } = activity;
  let last = first;
  for (let bucket = first + 1; bucket < series.turns.length; bucket++) {
    if (!series.session_tokens[bucket]) continue;
    const since = measure(activity, { first: last + 1, last: bucket });
    if (since.share < bar) last = bucket;
    else if (since.turns >= LEAST_TURNS) {
      const due = (series.first_ts.slice(last + 1).find(Boolean) ?? 0) + thresholds.healthy_minutes * MINUTE;
      const [opened = 0, reached = 0] = [series.first_ts[bucket], series.confirmed_ts[bucket]];
      if (reached >= due) return { first, last, resolvedAt: Math.max(due, Math.min(opened, reached)) };
    }
  }
  return { first, last, resolvedAt: null };
}

/** Turns come in sessions that are alike, so how far the buckets stray tells more than the number of turns does. */
function isClear(past: readonly Level[], usual: number, during: Level): boolean {
  const squares = sumOf(past, ({ turns, share }) => turns * (share / usual - 1) ** 2);
  const seen = Math.max(ASSUMED.scatter / 2, Math.sqrt(squares / (past.length - 1)));
  const scatter = past.length < ASSUMED.buckets ? ASSUMED.scatter : seen;
  const before = sumOf(past, ({ turns }) => turns);
  if (Math.min(before, during.turns) < LEAST_TURNS) return false;
  return 1 - during.share / usual >= CLEAR_ERRORS * scatter * Math.sqrt(1 / before + 1 / during.turns);
}

/** Each clear fall in the cached share of all a place's turns in sessions, against the week before it. Oldest first. */
export function findFalls(timeline: Timeline, activity: JudgedPlace): Fall[] {
  if (!activity.series.cached_tokens.some(Boolean)) return [];
  const factor = Math.min(0.95, BLUNTED * activity.thresholds.cache_share);
  const levels = timeline.starts.map((start, bucket) => ({
    start,
    bucket,
    ...measure(activity, { first: bucket, last: bucket }),
  }));
  const falls: Fall[] = [];
  let past: typeof levels = [];
  for (const level of levels) {
    if (level.input === 0 || falls.some((fall) => covers(fall, level.bucket))) continue;
    if ((past[0]?.start ?? level.start) < level.start - PAST) {
      const oldest = bucketAt(timeline, level.start - PAST);
      past = past.filter(({ bucket }) => bucket >= oldest);
    }
    const usual = sumOf(past, ({ share, input }) => share * input) / sumOf(past, ({ input }) => input);
    const fall = level.share < factor * usual ? followFall(activity, level.bucket, factor * usual) : undefined;
    // The bucket before may already hold its first turns.
    const edge = past.at(-1);
    const isBegun = edge?.bucket === level.bucket - 1 && edge.share < ((1 + factor) / 2) * usual;
    if (fall && isClear(isBegun ? past.slice(0, -1) : past, usual, measure(activity, fall))) {
      falls.push({ ...fall, first: isBegun ? edge.bucket : fall.first, usual, reopened: falls.length > 0 });
      if (isBegun) past.pop();
    } else past.push(level);
  }
  return falls;
}
