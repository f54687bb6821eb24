import { spanOfBuckets } from "@/lib/queries/findings/timeline";
import { type WarmTurns, warmTurns } from "@/lib/queries/findings/warm-turns";
import { percent } from "@/lib/text/figures";
import { type Detection, nameOf, timingOf } from "../detection";
import { seriesEvidence } from "../evidence";
import { type Activity, activities, type Facts } from "../facts";
import { covers, type Stretch, sumIn } from "../history";
import { levelShift, type Shift } from "../level-shift";
import { commonest, sum, sumOf } from "../rates";

/** Warm turns are told apart in this many turns on either side of a fall, and at least the second must be warm. */
const TURNS = { read: 300, warm: 20 };

/** A cache that served less than this was never working. */
const WORKING = 0.2;

interface Fall {
  activity: Activity;
  shift: Shift;
  before: Stretch;
  after: Stretch;
}

/** A fall among all the turns of sessions. Cold turns blunt it, so a smaller one than is sought gets a closer look. */
function fallOf({ timeline, thresholds }: Facts, activity: Activity): Fall | undefined {
  const { cached_tokens: part, session_tokens: whole } = activity.series;
  const turns = activity.series.turns.map((count, bucket) => (whole[bucket] ? count : 0));
  const rule = { factor: Math.min(0.95, 1.4 * thresholds.cache_share), least: 2 * TURNS.warm, scatter: 0.5 };
  const shift = levelShift({ part, whole, turns }, rule, timeline.first);
  if (!shift) return undefined;
  const before = { first: shift.first - 1, last: shift.first - 1 };
  const after = { first: shift.first, last: shift.first };
  while (before.first > 0 && sum(turns, before.first, before.last) < TURNS.read) before.first--;
  // The first bucket holds turns from before the fall too, so it does not count towards enough.
  while (after.last < shift.last && sum(turns, after.first + 1, after.last) < TURNS.read) after.last++;
  return { activity, shift, before, after };
}

function collapse(
  { timeline, thresholds }: Facts,
  { activity, shift, before, after }: Fall,
  warm: readonly WarmTurns[],
): Detection[] {
  const inside = (stretch: Stretch): WarmTurns[] =>
    warm.filter(({ place, bucket }) => place === activity.key && covers(stretch, bucket));
  const [was, version = ""] = [before, after].map((stretch) => commonest(inside(stretch), (row) => row.version)?.value);
  const changed = version !== "" && version !== was;
  // The buckets on either side of the fall hold turns of both sorts. A version tells them apart; else they are left out.
  const clean = (stretch: Stretch, edge: number, isFallen: boolean): WarmTurns[] => {
    const rows = inside(stretch).filter((row) =>
      changed ? (row.version === version) === isFallen : row.bucket !== edge,
    );
    return sumOf(rows, (row) => row.turns) >= TURNS.warm ? rows : inside(stretch);
  };
  const [earlier, later] = [clean(before, before.last, false), clean(after, after.first, true)];
  const shareOf = (rows: WarmTurns[]): number => sumOf(rows, (row) => row.cached) / sumOf(rows, (row) => row.input);
  const enough = [earlier, later].every((rows) => sumOf(rows, (row) => row.turns) >= TURNS.warm);
  if (!enough || shareOf(earlier) < WORKING || shareOf(later) > thresholds.cache_share * shareOf(earlier)) return [];

  const { series, place } = activity;
  const stretch = { first: shift.first, last: shift.last };
  const resolvedAt = shift.endedBy === null ? null : (series.last_ts[shift.endedBy] ?? null);
  const timing = timingOf(timeline, { ...stretch, reopened: false, resolvedAt }, series);
  return [
    {
      ...timing,
      beganBy: series.last_ts[shift.first],
      kind: "cache_collapse",
      where: place,
      severity: "warning",
      title: `The cached share of input on warm turns of ${nameOf(place)} fell from ${percent(shareOf(earlier))} to ${percent(shareOf(later))}${changed ? ` in version ${version}` : ""}.`,
      advice: `The start of the prompt now changes from call to call, so it is paid for in full. ${changed ? `See what version ${version} changed there:` : "Look for"} a time stamp, reordered tools, a dropped cache marker, or calls spread over several providers.`,
      evidence: seriesEvidence(timeline, "Cached share of input in sessions, cold turns included", "share", {
        part: series.cached_tokens,
        whole: series.session_tokens,
        stretch,
        line: { label: "Before", value: shift.before },
      }),
      turnCount: { among: "turns" },
      impact: { turns: sumIn(stretch, series.turns) },
    },
  ];
}

/** Turns that should hit the prompt cache have stopped doing so. */
export async function cacheCollapse(facts: Facts): Promise<Detection[]> {
  const falls = (await facts.read(activities)).flatMap((activity) => fallOf(facts, activity) ?? []);
  const spans = falls.map(({ before, after }) => spanOfBuckets(facts.timeline, before.first, after.last));
  const warm = await warmTurns(
    facts.data,
    facts.timeline,
    falls.map(({ activity }) => activity.place.service),
    spans,
  );
  return falls.flatMap((fall) => collapse(facts, fall, warm));
}
