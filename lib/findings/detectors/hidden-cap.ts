import { NEIGHBOURS, type Pile, pilesAt } from "@/lib/queries/findings/ceiling";
import { spanOfBuckets } from "@/lib/queries/findings/timeline";
import { CAP_ROUNDING, LONGEST_KEPT } from "@/lib/store/rollups/symptoms";
import { count, percent } from "@/lib/text/figures";
import { anyRule, courseOf, type Spell, sumIn } from "../course";
import { type Draft, filtersOf, nameOf, timingOf } from "../draft";
import { seriesEvidence } from "../evidence";
import { CLEAR, commonest, sum, sumOf, surprise } from "../rates";
import { windowRows } from "../readings";
import { recurrence } from "../recurrence";
import { type Scene, type Survey, sameSite, scenes } from "../survey";

const MOST_CEILINGS = 20;
const BUCKETS_AROUND = 6;

/** Replies with fewer lengths than this, or nearly all of one, are templates. */
const TEMPLATE = { lengths: 5, share: 0.9 };

const ADVICE = "A gateway, SDK or provider default applies this limit";

function suspects(survey: Survey, scene: Scene): Draft[] {
  const faults = scene.faults.filter((fault) => fault.outcome === "suspect");
  const found = recurrence(survey, scene, { faults, limit: survey.thresholds.suspect_rate });
  if (!found) return [];
  const cap = commonest(found.latest, (fault) => fault.cap)?.value;
  return [
    {
      ...found.timing,
      kind: "hidden_cap",
      where: scene.site,
      narrowedTo: { outcome: ["suspect"] },
      severity: found.severity,
      title: `${found.rate} of replies on ${nameOf(scene.site)} (${found.counts}) end exactly at the cap of ${count(cap)} tokens, yet are not reported as cut.`,
      advice:
        "They were almost certainly cut, and a gateway or SDK rewrites the stop reason. Raise the cap, log the provider's own reason, and treat a reply at the cap as cut.",
      evidence: found.chart("Share of turns at the cap but not reported as cut"),
      toll: { among: "faults" },
    },
  ];
}

interface Ceiling extends Spell {
  scene: Scene;
  tokens: number;
  ties: number;
}

/** The stretch in which the most turns tie for the longest reply. */
function ceilingOf({ timeline, thresholds }: Survey, scene: Scene): Ceiling | undefined {
  const { longest, shortest, ties } = scene.pulse;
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
    if (varied) best = { scene, tokens, ties: tied, first, last };
  }
  return best;
}

/** A wall stands far above the lengths just below it. The end of an even spread does not, and a template has no others. */
function isWall(piles: readonly Pile[], among: number, least: number): boolean {
  const turns = sumOf(piles, (pile) => pile.turns);
  const [even, near] = [2 / NEIGHBOURS, turns + sumOf(piles, (pile) => pile.neighbours)];
  const stands = turns >= least && turns > even * near && surprise(turns, near, even) >= CLEAR;
  const lengths = new Set(piles.flatMap((pile) => pile.lengths)).size;
  return stands && lengths >= TEMPLATE.lengths && turns < TEMPLATE.share * among;
}

async function piled(survey: Survey, { scene, tokens, first, last }: Ceiling): Promise<Draft[]> {
  const { data, timeline, thresholds } = survey;
  const { pulse, site } = scene;
  const inRange = Math.max(first, timeline.first);
  const around = spanOfBuckets(timeline, Math.max(timeline.first, first - BUCKETS_AROUND), last + BUCKETS_AROUND);
  const read = await pilesAt(data, timeline, filtersOf(site), around, tokens);
  const piles = read.filter(({ bucket }) => bucket >= first && bucket <= last);
  // A length that is as common where longer replies get through is a canned reply. A cap may start or end mid-bucket.
  const beside = read.filter(({ bucket }) => bucket < first - 1 || bucket > last + 1);
  const canned = sumOf(beside, (pile) => pile.turns) >= thresholds.least_turns;
  if (canned || !isWall(piles, sum(pulse.rated, inRange, last), thresholds.least_turns)) return [];
  const pile = { turns: sumOf(piles, ({ turns }) => turns), cap: piles.findLast(({ cap }) => cap)?.cap };

  // Before the range, the ties of the pulse are enough to say when it began.
  const earlier = (values: number[]): number[] =>
    values.map((value, at) => (at >= first && at < inRange && pulse.longest[at] === tokens ? value : 0));
  const [bad, first_ts, last_ts] = [earlier(pulse.ties), earlier(pulse.first_ts), earlier(pulse.last_ts)];
  for (const { bucket, ...counts } of piles)
    [bad[bucket], first_ts[bucket], last_ts[bucket]] = [counts.turns, counts.first_ts, counts.last_ts];
  const course = courseOf({ ...pulse, bad, total: pulse.rated }, anyRule(thresholds), timeline.first);
  if (!course) return [];
  // One longer reply is proof that the ceiling has gone.
  const lifted = pulse.last_ts[last + 1] ?? null;
  const turns = sumIn(course.spells, pulse.rated);
  const hidden = sumOf(piles, ({ broken }) => broken) < pile.turns / 2;
  return [
    {
      ...timingOf(timeline, { ...course, resolvedAt: course.resolvedAt ?? lifted }, { first_ts, last_ts }),
      kind: "hidden_cap",
      variant: "ceiling",
      where: site,
      severity: hidden ? "critical" : "warning",
      title: `${percent(pile.turns / turns)} of replies on ${nameOf(site)} (${count(pile.turns)} of ${count(turns)}) stop at exactly ${count(tokens)} tokens and none is longer, though ${pile.cap ? `the cap sent is ${count(pile.cap)}` : "no cap is logged"}.`,
      advice: `${ADVICE}${hidden ? " and reports the replies as complete" : ""}. ${pile.cap ? "Find the layer that lowers the cap" : "Send a higher cap, and log it as max_output_tokens"}.`,
      evidence: seriesEvidence(timeline, `Share of replies of exactly ${count(tokens)} tokens`, "share", {
        part: bad,
        whole: pulse.rated,
        spells: course.spells,
      }),
      toll: { among: "turns", output_tokens: tokens },
    },
  ];
}

/** Replies meet a cap that the stop reason, or the request, does not own up to. */
export async function hiddenCap(survey: Survey): Promise<Draft[]> {
  const all = await survey.read(scenes);
  const ceilings = all.flatMap((scene) => ceilingOf(survey, scene) ?? []).sort((a, b) => b.ties - a.ties);
  const piles = ceilings.slice(0, MOST_CEILINGS).map(async (ceiling) => {
    const [drafts, rows] = await Promise.all([piled(survey, ceiling), survey.read(windowRows)]);
    const declared = rows.find(({ site }) => sameSite(site, ceiling.scene.site))?.cap.declared ?? 0;
    // A declared cap that applies, though the turns do not log it, hides nothing if they are reported as cut.
    return drafts.filter(
      (draft) => draft.severity === "critical" || Math.abs(declared - ceiling.tokens) > CAP_ROUNDING,
    );
  });
  return [...all.flatMap((scene) => suspects(survey, scene)), ...(await Promise.all(piles)).flat()];
}
