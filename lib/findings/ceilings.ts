import { countLengths, NEIGHBOURS, pilesAt, type Spike, sessionsAtCeiling } from "@/lib/queries/findings/ceiling";
import { spanOfBuckets } from "@/lib/queries/findings/timeline";
import { CAP_ROUNDING, LONGEST_KEPT } from "@/lib/store/rollups/symptoms";
import { count, percent } from "@/lib/text/figures";
import { type Detection, filtersOf, nameOf, timingOf } from "./detection";
import { seriesEvidence } from "./evidence";
import { type Activity, activities, type Facts, samePlace } from "./facts";
import { anyRule, covers, type History, type Stretch, sumIn, traceHistory } from "./history";
import { MOST_SESSIONS } from "./rate-faults";
import { CLEAR, groupsOf, sumOf, surprise } from "./rates";
import { windowRows } from "./readings";
import { type Thresholds, thresholdsFor } from "./thresholds";

const MOST_CEILINGS = 20;
const BUCKETS_AROUND = 6;

/** Replies with fewer lengths than this, or nearly all of one, are templates. */
const TEMPLATE = { lengths: 5, share: 0.9 };

/** A stretch in which no reply is longer than `tokens`, and many are exactly that long. */
interface Ceiling extends Stretch {
  activity: Activity;
  thresholds: Thresholds;
  tokens: number;
  ties: number;
}

/** Those of one place. Of two that overlap, the one with more ties stands. */
function listCandidates({ timeline, thresholds: all }: Facts, activity: Activity): Ceiling[] {
  const thresholds = thresholdsFor(all, activity.place.service);
  const { longest, shortest, ties } = activity.series;
  const found: Ceiling[] = [];
  for (let bucket = timeline.first; bucket < longest.length; bucket++) {
    const tokens = longest[bucket] ?? 0;
    if (!ties[bucket] || tokens < thresholds.least_ceiling) continue;
    let [first, last, tied] = [bucket, bucket, ties[bucket] ?? 0];
    while (first > 0 && (longest[first - 1] ?? 0) <= tokens) first--;
    for (; last + 1 < longest.length && (longest[last + 1] ?? 0) <= tokens; last++) {
      if (longest[last + 1] === tokens) tied += ties[last + 1] ?? 0;
    }
    if (tied < Math.min(thresholds.least_turns, LONGEST_KEPT)) continue;
    const isVaried = shortest.slice(first, last + 1).some((length) => length > 0 && length < tokens);
    if (isVaried) found.push({ activity, thresholds, tokens, ties: tied, first, last });
  }
  const apart: Ceiling[] = [];
  for (const each of found.sort((a, b) => b.ties - a.ties)) {
    if (apart.every(({ first, last }) => last < each.first || first > each.last)) apart.push(each);
  }
  return apart;
}

/** A wall stands far above the lengths just below it. The end of an even spread does not. */
function isWall(spikes: readonly Spike[], among: number, least: number): boolean {
  const turns = sumOf(spikes, (spike) => spike.turns);
  const [even, near] = [2 / NEIGHBOURS, turns + sumOf(spikes, (spike) => spike.neighbours)];
  return (
    turns >= least && turns > even * near && surprise(turns, near, even) >= CLEAR && turns < TEMPLATE.share * among
  );
}

/** Free text fills the gaps between its lengths before it repeats them. Fixed replies repeat, and leave the gaps. */
function areFixedLengths(turnsByLength: ReadonlyMap<number, number>, ceiling: number): boolean {
  const others = [...turnsByLength].filter(([length]) => length < ceiling);
  const most = (test: (entry: [number, number]) => boolean): boolean => 2 * others.filter(test).length > others.length;
  const isRepeated = most(([, turns]) => turns > 1);
  const isScattered = most(([length]) => !turnsByLength.has(length - 1) && !turnsByLength.has(length + 1));
  const pile = turnsByLength.get(ceiling) ?? 0;
  const hasTwin = others.some(([length, turns]) => length >= ceiling - NEIGHBOURS && 2 * turns > pile);
  return others.length + 1 < TEMPLATE.lengths || (isRepeated && isScattered) || hasTwin;
}

/** The piles at a ceiling, or none if something other than a cap explains them. */
async function readPiles({ data, timeline }: Facts, ceiling: Ceiling): Promise<Spike[]> {
  const { activity, thresholds, tokens, first, last } = ceiling;
  const place = { ...timeline.filters, ...filtersOf(activity.place) };
  const inRange = { first: Math.max(first, timeline.first), last };
  const around = spanOfBuckets(timeline, Math.max(timeline.first, first - BUCKETS_AROUND), last + BUCKETS_AROUND);
  const read = await pilesAt(data, timeline, place, around, tokens);
  const spikes = read.filter(({ bucket }) => covers(ceiling, bucket));
  // A length that is as common where longer replies get through is a canned reply. A cap may start or end mid-bucket.
  const beside = read.filter(({ bucket }) => bucket < first - 1 || bucket > last + 1);
  const isCanned = sumOf(beside, (spike) => spike.turns) >= thresholds.least_turns;
  if (isCanned || !isWall(spikes, sumIn(inRange, activity.series.rated), thresholds.least_turns)) return [];
  const lengths = await countLengths(data, place, spanOfBuckets(timeline, inRange.first, last));
  return areFixedLengths(lengths, tokens) ? [] : spikes;
}

async function describe(facts: Facts, ceiling: Ceiling): Promise<Detection[]> {
  const { data, timeline } = facts;
  const { activity, thresholds, tokens, first, last } = ceiling;
  const { series, place } = activity;
  const spikes = await readPiles(facts, ceiling);
  if (spikes.length === 0) return [];
  const cap = spikes.findLast((spike) => spike.cap)?.cap;
  const isHidden = 2 * sumOf(spikes, ({ broken }) => broken) < sumOf(spikes, ({ turns }) => turns);
  const declared = (await facts.read(windowRows)).find((row) => samePlace(row.place, place))?.cap.declared ?? 0;
  // A declared cap that applies, though the turns do not log it, hides nothing if they are reported as cut.
  if (!isHidden && Math.abs(declared - tokens) <= CAP_ROUNDING) return [];

  // Before the range, the ties of the series are enough to say when it began.
  const earlier = (values: number[]): number[] =>
    values.map((value, at) => (at >= first && at < timeline.first && series.longest[at] === tokens ? value : 0));
  const [bad, first_ts, last_ts] = [earlier(series.ties), earlier(series.first_ts), earlier(series.last_ts)];
  for (const { bucket, ...counts } of spikes)
    [bad[bucket], first_ts[bucket], last_ts[bucket]] = [counts.turns, counts.first_ts, counts.last_ts];
  // One longer reply is proof that the ceiling has gone.
  const lifted = series.confirmed_ts[last + 1] || null;
  const histories = traceHistory({ ...series, bad, total: series.rated }, anyRule(thresholds), timeline.first).map(
    (history): History =>
      lifted ? { ...history, last: Math.min(history.last, last), resolvedAt: history.resolvedAt ?? lifted } : history,
  );
  const described = histories.map(async (history): Promise<Detection> => {
    const [turns, of] = [sumIn(history, bad), sumIn(history, series.rated)];
    const span = spanOfBuckets(timeline, history.first, history.last);
    return {
      ...timingOf(timeline, history, { first_ts, last_ts }),
      kind: "hidden_cap",
      variant: "ceiling",
      where: place,
      severity: isHidden ? "critical" : "warning",
      title: `${percent(turns / of)} of replies on ${nameOf(place)} (${count(turns)} of ${count(of)}) stop at exactly ${count(tokens)} tokens and none is longer, though ${cap ? `the cap sent is ${count(cap)}` : "no cap is logged"}.`,
      advice: `A gateway, SDK or provider default applies this limit${isHidden ? " and reports the replies as complete" : ""}. ${cap ? "Find the layer that lowers the cap" : "Send a higher cap, and log it as max_output_tokens"}.`,
      evidence: seriesEvidence(timeline, `Share of replies of exactly ${count(tokens)} tokens`, "share", {
        part: bad,
        whole: series.rated,
        stretch: history,
      }),
      turnCount: { among: "turns", output_tokens: tokens, rated: true },
      sessions: await sessionsAtCeiling(
        data,
        { ...timeline.filters, ...filtersOf(place) },
        span,
        tokens,
        MOST_SESSIONS,
      ),
    };
  });
  return Promise.all(described);
}

/** Replies pile up at one length, which none exceeds and which is not the cap sent. */
export async function findCeilings(facts: Facts): Promise<Detection[]> {
  const candidates = (await facts.read(activities)).flatMap((activity) => listCandidates(facts, activity));
  const likeliest = candidates.sort((a, b) => b.ties - a.ties).slice(0, MOST_CEILINGS);
  for (const { activity, first, last } of candidates.slice(MOST_CEILINGS)) {
    facts.remarks.unread.push({ ...spanOfBuckets(facts.timeline, first, last), place: activity.key });
  }
  const found = (await Promise.all(likeliest.map((ceiling) => describe(facts, ceiling)))).flat();
  return groupsOf(found, ({ where }) => where).flatMap((alike) =>
    alike
      .sort((a, b) => a.firstSeen - b.firstSeen)
      .map((each, index) => ({ ...each, reopened: each.reopened || index > 0 })),
  );
}
