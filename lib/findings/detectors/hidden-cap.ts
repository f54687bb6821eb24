import { NEIGHBOURS, pilesAt, type Spike } from "@/lib/queries/findings/ceiling";
import { spanOfBuckets } from "@/lib/queries/findings/timeline";
import { CAP_ROUNDING, LONGEST_KEPT } from "@/lib/store/rollups/symptoms";
import { count, percent } from "@/lib/text/figures";
import { type Detection, filtersOf, nameOf, timingOf } from "../detection";
import { seriesEvidence } from "../evidence";
import { type Activity, activities, type Facts, samePlace } from "../facts";
import { anyRule, type Stretch, sumIn, traceHistory } from "../history";
import { CLEAR, commonest, sum, sumOf, surprise } from "../rates";
import { windowRows } from "../readings";
import { recurrence } from "../recurrence";

const MOST_CEILINGS = 20;
const BUCKETS_AROUND = 6;

/** Replies with fewer lengths than this, or nearly all of one, are templates. */
const TEMPLATE = { lengths: 5, share: 0.9 };

const ADVICE = "A gateway, SDK or provider default applies this limit";

function suspects(facts: Facts, activity: Activity): Detection[] {
  const faults = activity.faults.filter((fault) => fault.outcome === "suspect");
  return recurrence(facts, activity, { faults, limit: facts.thresholds.suspect_rate }).flatMap((found): Detection[] => {
    const cap = commonest(found.latest, (fault) => fault.cap)?.value;
    return [
      {
        ...found.timing,
        kind: "hidden_cap",
        where: activity.place,
        narrowedTo: { outcome: ["suspect"] },
        severity: found.severity,
        title: `${found.rate} of replies on ${nameOf(activity.place)} (${found.counts}) end exactly at the cap of ${count(cap)} tokens, yet are not reported as cut.`,
        advice:
          "They were almost certainly cut, and a gateway or SDK rewrites the stop reason. Raise the cap, log the provider's own reason, and treat a reply at the cap as cut.",
        evidence: found.chart("Share of turns at the cap but not reported as cut"),
        turnCount: { among: "faults" },
      },
    ];
  });
}

interface Ceiling extends Stretch {
  activity: Activity;
  tokens: number;
  ties: number;
}

/** The stretch in which the most turns tie for the longest reply. */
function ceilingOf({ timeline, thresholds }: Facts, activity: Activity): Ceiling | undefined {
  const { longest, shortest, ties } = activity.series;
  let best: Ceiling | undefined;
  for (const [bucket, tokens] of longest.entries()) {
    if (bucket < timeline.first || !ties[bucket] || tokens < thresholds.least_ceiling) continue;
    let [first, last, tied] = [bucket, bucket, ties[bucket]];
    for (; first > 0 && (longest[first - 1] ?? 0) <= tokens; first--);
    for (; last + 1 < longest.length && (longest[last + 1] ?? 0) <= tokens; last++) {
      if (longest[last + 1] === tokens) tied += ties[last + 1] ?? 0;
    }
    if (tied < Math.min(thresholds.least_turns, LONGEST_KEPT) || tied <= (best?.ties ?? 0)) continue;
    const varied = shortest.some((length, at) => at >= first && at <= last && length > 0 && length < tokens);
    if (varied) best = { activity, tokens, ties: tied, first, last };
  }
  return best;
}

/** A wall stands far above the lengths just below it. The end of an even spread does not, and a template has no others. */
function isWall(spikes: readonly Spike[], among: number, least: number): boolean {
  const turns = sumOf(spikes, (spike) => spike.turns);
  const [even, near] = [2 / NEIGHBOURS, turns + sumOf(spikes, (spike) => spike.neighbours)];
  const stands = turns >= least && turns > even * near && surprise(turns, near, even) >= CLEAR;
  const lengths = new Set(spikes.flatMap((spike) => spike.lengths)).size;
  return stands && lengths >= TEMPLATE.lengths && turns < TEMPLATE.share * among;
}

async function piled(facts: Facts, { activity, tokens, first, last }: Ceiling): Promise<Detection[]> {
  const { data, timeline, thresholds } = facts;
  const { series, place } = activity;
  const inRange = Math.max(first, timeline.first);
  const around = spanOfBuckets(timeline, Math.max(timeline.first, first - BUCKETS_AROUND), last + BUCKETS_AROUND);
  const read = await pilesAt(data, timeline, filtersOf(place), around, tokens);
  const spikes = read.filter(({ bucket }) => bucket >= first && bucket <= last);
  // A length that is as common where longer replies get through is a canned reply. A cap may start or end mid-bucket.
  const beside = read.filter(({ bucket }) => bucket < first - 1 || bucket > last + 1);
  const canned = sumOf(beside, (spike) => spike.turns) >= thresholds.least_turns;
  if (canned || !isWall(spikes, sum(series.rated, inRange, last), thresholds.least_turns)) return [];
  const spike = { turns: sumOf(spikes, ({ turns }) => turns), cap: spikes.findLast(({ cap }) => cap)?.cap };

  // Before the range, the ties of the series are enough to say when it began.
  const earlier = (values: number[]): number[] =>
    values.map((value, at) => (at >= first && at < inRange && series.longest[at] === tokens ? value : 0));
  const [bad, first_ts, last_ts] = [earlier(series.ties), earlier(series.first_ts), earlier(series.last_ts)];
  for (const { bucket, ...counts } of spikes)
    [bad[bucket], first_ts[bucket], last_ts[bucket]] = [counts.turns, counts.first_ts, counts.last_ts];
  const history = traceHistory({ ...series, bad, total: series.rated }, anyRule(thresholds), timeline.first).at(-1);
  if (!history) return [];
  // One longer reply is proof that the ceiling has gone.
  const lifted = series.last_ts[last + 1] ?? null;
  const turns = sumIn(history, series.rated);
  const hidden = sumOf(spikes, ({ broken }) => broken) < spike.turns / 2;
  return [
    {
      ...timingOf(timeline, { ...history, resolvedAt: history.resolvedAt ?? lifted }, { first_ts, last_ts }),
      kind: "hidden_cap",
      variant: "ceiling",
      where: place,
      severity: hidden ? "critical" : "warning",
      title: `${percent(spike.turns / turns)} of replies on ${nameOf(place)} (${count(spike.turns)} of ${count(turns)}) stop at exactly ${count(tokens)} tokens and none is longer, though ${spike.cap ? `the cap sent is ${count(spike.cap)}` : "no cap is logged"}.`,
      advice: `${ADVICE}${hidden ? " and reports the replies as complete" : ""}. ${spike.cap ? "Find the layer that lowers the cap" : "Send a higher cap, and log it as max_output_tokens"}.`,
      evidence: seriesEvidence(timeline, `Share of replies of exactly ${count(tokens)} tokens`, "share", {
        part: bad,
        whole: series.rated,
        stretch: history,
      }),
      turnCount: { among: "turns", output_tokens: tokens },
    },
  ];
}

/** Replies meet a cap that the stop reason, or the request, does not own up to. */
export async function hiddenCap(facts: Facts): Promise<Detection[]> {
  const all = await facts.read(activities);
  const ceilings = all.flatMap((activity) => ceilingOf(facts, activity) ?? []).sort((a, b) => b.ties - a.ties);
  const spikes = ceilings.slice(0, MOST_CEILINGS).map(async (ceiling) => {
    const [detections, rows] = await Promise.all([piled(facts, ceiling), facts.read(windowRows)]);
    const declared = rows.find(({ place }) => samePlace(place, ceiling.activity.place))?.cap.declared ?? 0;
    // A declared cap that applies, though the turns do not log it, hides nothing if they are reported as cut.
    return detections.filter(
      (detection) => detection.severity === "critical" || Math.abs(declared - ceiling.tokens) > CAP_ROUNDING,
    );
  });
  return [...all.flatMap((activity) => suspects(facts, activity)), ...(await Promise.all(spikes)).flat()];
}
