import { type CacheWrites, unreadWrites } from "@/lib/queries/findings/prompts";
import { CACHE_LIFE, type WarmTurns, warmTurns } from "@/lib/queries/findings/warm-turns";
import { startHolding } from "@/lib/store/span-tree";
import { count, percent } from "@/lib/text/figures";
import type { Span } from "@/lib/time/units";
import { type Fall, findFalls } from "../cache-falls";
import { type Detection, nameOf, timingOf } from "../detection";
import { barsEvidence, seriesEvidence } from "../evidence";
import type { Facts } from "../facts";
import { covers, type History, ruleOf, type Stretch, sumIn, traceHistory } from "../history";
import { type JudgedPlace, placesByKey } from "../occurrences";
import { commonest, sum, sumOf } from "../rates";

/** Warm turns are told apart in this many turns on either side of a fall, and at least the second must be warm. */
const TURNS = { read: 300, warm: 20 };

/** However busy or quiet a place is, one look at its turns takes no less time and no more stored rows than this. */
const SAMPLE = { shortest: 4 * CACHE_LIFE, mostRows: 1_000_000 };

/** A cache that served less than this was never working. */
const WORKING = 0.2;

/** With no sessions to tell warm turns by, it takes this many writes, each soon enough after the last to have been read. */
const LEAST_SESSIONLESS_WRITES = 50;

const CAUSES = "a time stamp, reordered tools, a dropped cache marker, or calls spread over several providers";

/** Part of a stretch that holds enough of a place's turns, from its start or up to its end. */
function sampleSpan({ data }: Facts, { series }: JudgedPlace, stretch: Stretch, side: "start" | "end"): Span {
  const times = (values: readonly number[]): number[] => values.slice(stretch.first, stretch.last + 1).filter(Boolean);
  const [from = 0, to = 0] = [times(series.first_ts)[0], (times(series.last_ts).at(-1) ?? 0) + 1];
  const wanted = Math.ceil(((to - from) * 4 * TURNS.read) / Math.max(1, sumIn(stretch, series.turns)));
  const length = Math.min(to - from, Math.max(SAMPLE.shortest, wanted));
  const span = side === "start" ? { from, to: from + length } : { from: to - length, to };
  return { ...span, from: startHolding(data.days, span, SAMPLE.mostRows) };
}

/** Something that only its warm turns can confirm. */
interface Suspect {
  activity: JudgedPlace;
  history: History;
  spans: Span[];
  confirm(warm: readonly WarmTurns[]): Detection | undefined;
}

function suspectFall(facts: Facts, activity: JudgedPlace, fall: Fall, earlier: Fall | undefined): Suspect {
  const { timeline } = facts;
  const { series, place, thresholds } = activity;
  const before = { first: fall.first - 1, last: fall.first - 1 };
  const after = { first: fall.first, last: fall.first };
  // The buckets on either side of the fall hold turns of both sorts, so they do not count towards enough.
  while (
    before.first > (earlier ? earlier.last + 1 : 0) &&
    sum(series.turns, before.first, before.last - 1) < TURNS.read
  )
    before.first--;
  while (after.last < fall.last && sum(series.turns, after.first + 1, after.last) < TURNS.read) after.last++;

  function confirm(warm: readonly WarmTurns[]): Detection | undefined {
    const inside = (stretch: Stretch): WarmTurns[] => warm.filter(({ bucket }) => covers(stretch, bucket));
    const [was, version = ""] = [before, after].map(
      (stretch) => commonest(inside(stretch), (row) => row.version)?.value,
    );
    const changed = version !== "" && version !== was;
    // A version tells the two sorts apart. Without one, those buckets are left out.
    const clean = (stretch: Stretch, edge: number, isFallen: boolean): WarmTurns[] => {
      const rows = inside(stretch).filter((row) =>
        changed ? (row.version === version) === isFallen : row.bucket !== edge,
      );
      return sumOf(rows, (row) => row.turns) >= TURNS.warm ? rows : inside(stretch);
    };
    const sides = [clean(before, before.last, false), clean(after, after.first, true)];
    const [high = 0, low = 0] = sides.map((rows) => sumOf(rows, (row) => row.cached) / sumOf(rows, (row) => row.input));
    const isEnough = sides.every((rows) => sumOf(rows, (row) => row.turns) >= TURNS.warm);
    if (!isEnough || high < WORKING || low > thresholds.cache_share * high) return undefined;
    return {
      ...timingOf(timeline, fall, series),
      beganBy: series.last_ts[fall.first],
      kind: "cache_collapse",
      where: place,
      severity: "warning",
      title: `The cached share of input on warm turns of ${nameOf(place)} fell from ${percent(high)} to ${percent(low)}${changed ? ` in version ${version}` : ""}.`,
      advice: `The start of the prompt now changes from call to call, so it is paid for in full. ${changed ? `See what version ${version} changed there:` : "Look for"} ${CAUSES}.`,
      evidence: seriesEvidence(timeline, "Cached share of input in sessions, cold turns included", "share", {
        part: series.cached_tokens,
        whole: series.session_tokens,
        stretch: fall,
        line: { label: "Before", value: fall.usual },
      }),
      turnCount: { among: "turns" },
      impact: { turns: sumIn(fall, series.turns) },
    };
  }
  const spans = [sampleSpan(facts, activity, before, "start"), sampleSpan(facts, activity, after, "end")];
  return { activity, history: fall, spans, confirm };
}

/** A cache that is written and never read needs no better past to compare with. */
function suspectWaste(facts: Facts, activity: JudgedPlace, writes: readonly CacheWrites[]): Suspect[] {
  const { timeline } = facts;
  const { series, place, thresholds } = activity;
  const rows = new Map(writes.map((row) => [row.bucket, row]));
  const byBucket = (name: keyof CacheWrites): number[] => timeline.starts.map((_, at) => rows.get(at)?.[name] ?? 0);
  const counts = { ...series, bad: byBucket("write_only_turns"), total: series.turns };
  return traceHistory(counts, { ...ruleOf(thresholds, WORKING), least: TURNS.warm }, timeline.first).map((history) => {
    const total = (name: keyof CacheWrites): number => sumIn(history, byBucket(name));
    const timing = timingOf(timeline, history, { first_ts: byBucket("first_ts"), last_ts: byBucket("last_ts") });
    const isSoon = (row: CacheWrites): boolean =>
      row.last_ts - row.first_ts < CACHE_LIFE * (row.sessionless_writes - 1);
    const soon = writes.filter((row) => covers(history, row.bucket) && isSoon(row));
    const isPlain = sumOf(soon, (row) => row.sessionless_writes) >= LEAST_SESSIONLESS_WRITES;
    const detection: Detection = {
      ...timing,
      kind: "cache_collapse",
      where: place,
      severity: "warning",
      title: `${nameOf(place)} wrote ${count(total("written"))} tokens to the prompt cache and read ${total("read") > 0 ? `only ${count(total("read"))}` : "none"} back.`,
      advice: `A write costs more than plain input, and saves nothing unless it is read. If the prompts should start alike, look for ${CAUSES}. If they share nothing, stop marking them for the cache.`,
      evidence: barsEvidence("Use of the prompt cache", "tokens", [
        ["Written", total("written"), true],
        ["Read", total("read")],
      ]),
      turnCount: { among: "turns" },
      impact: { turns: sumIn(history, series.turns) },
    };
    const confirm = (warm: readonly WarmTurns[]): Detection | undefined =>
      isPlain || sumOf(warm, (row) => (covers(history, row.bucket) ? row.missed : 0)) >= TURNS.warm
        ? detection
        : undefined;
    const stretch = {
      first: history.first,
      last: writes.findLast(({ bucket }) => covers(history, bucket))?.bucket ?? history.last,
    };
    return { activity, history, spans: isPlain ? [] : [sampleSpan(facts, activity, stretch, "end")], confirm };
  });
}

/** Turns that should hit the prompt cache have stopped doing so, or never did. */
export async function cacheCollapse(facts: Facts): Promise<Detection[]> {
  const { data, timeline } = facts;
  const [places, unread] = await Promise.all([facts.read(placesByKey), unreadWrites(data, timeline)]);
  const writes = Map.groupBy(unread, ({ place }) => place);
  const suspects = [...places.values()].flatMap((activity) => {
    const falls = findFalls(timeline, activity).flatMap((fall, index, all) =>
      (fall.resolvedAt ?? timeline.to) < timeline.range.from ? [] : suspectFall(facts, activity, fall, all[index - 1]),
    );
    const own = writes.get(activity.key);
    return [...falls, ...(own ? suspectWaste(facts, activity, own) : [])];
  });
  const services = [...new Set(suspects.map(({ activity }) => activity.place.service))];
  const warm = Map.groupBy(
    await warmTurns(
      data,
      timeline,
      services,
      suspects.flatMap(({ spans }) => spans),
    ),
    ({ place }) => place,
  );

  return [...Map.groupBy(suspects, ({ activity }) => activity.key)].flatMap(([key, own]) => {
    const found: [History, Detection][] = [];
    // A fall often leaves writes unread too. It comes first, since it says more.
    for (const { history, confirm } of own) {
      const isKnown = found.some(([other]) => other.first <= history.last && history.first <= other.last);
      const detection = isKnown ? undefined : confirm(warm.get(key) ?? []);
      if (detection) found.push([history, detection]);
    }
    return found
      .sort(([a], [b]) => a.first - b.first)
      .map(([, detection], index) => ({ ...detection, reopened: index > 0 }));
  });
}
