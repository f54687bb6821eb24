import { piledPrompts, type SizedPrompts } from "@/lib/queries/findings/prompts";
import { hull } from "@/lib/queries/findings/spans";
import { overlaps } from "@/lib/store/span-tree";
import { bytes, count, counted } from "@/lib/text/figures";
import { type Detection, nameOf, roughTimingOf, timingOf } from "../detection";
import { barsEvidence, callsEvidence } from "../evidence";
import type { Facts } from "../facts";
import { anyRule, covers, ruleOf, sumIn, traceHistory } from "../history";
import { type JudgedPlace, lastOf, measureGrowth, occurrences, placesByKey, runsIn } from "../occurrences";
import { groupsOf, sumOf } from "../rates";
import { readChains } from "../read-candidates";
import { sessionsShowing } from "../readings";

const ADVICE = "Raise its context length (num_ctx in Ollama), or compact before that size.";

/** Far fewer prompts than this share have any one size by chance. */
const PILE_SHARE = 0.002;

/** Prompts that were cut have this many times the usual bytes for each token. Those that the client trimmed do not. */
const HEAVIER = 1.25;

/** Few texts have more. It stands in where a place has no other prompts to compare with. */
const MOST_BYTES_PER_TOKEN = 6;

function adviseOnSilentCut(tokens: number | null): string {
  return `The server silently cuts the prompt to ${count(tokens)} tokens, so the model never sees the rest. ${ADVICE}`;
}

/** The server's own log says that it cut prompts short. */
function statedClips({ timeline }: Facts, { place, series, thresholds }: JudgedPlace): Detection[] {
  const { clipped: bad, turns, largest_clipped, narrowest } = series;
  if (!bad.some(Boolean)) return [];
  const total = bad.map((clips, bucket) => Math.max(clips, turns[bucket] ?? 0));
  return traceHistory({ ...series, bad, total }, anyRule(thresholds), timeline.first).map((history) => {
    const clips = sumIn(history, bad);
    const largest = Math.max(...largest_clipped.slice(history.first, history.last + 1));
    const window = narrowest[largest_clipped.lastIndexOf(largest, history.last)] || null;
    return {
      ...roughTimingOf(timeline, history, series, bad),
      kind: "input_clipped",
      variant: "stated",
      where: place,
      outcomes: [],
      severity: "critical",
      title: `The server behind ${nameOf(place)} cut ${counted(clips, "prompt")} of up to ${count(largest)} tokens${window ? ` to ${count(window)}` : " short"}.`,
      advice: `The model never saw the rest. ${ADVICE}`,
      evidence: barsEvidence("What was sent and kept", "tokens", [
        ["Largest prompt sent", largest, true],
        ["Window at run time", window],
      ]),
      turnCount: { among: "turns", clipped: true },
      impact: { turns: clips },
    };
  });
}

/** Within a session, the server counts the same input however much is sent. */
async function flatSessions(facts: Facts): Promise<Detection[]> {
  const [shortlist, places] = await Promise.all([sessionsShowing(facts, "clipped"), facts.read(placesByKey)]);
  const { chains, unread } = await readChains(facts, shortlist);
  const runs = chains.flatMap(({ place, all }) => {
    const thresholds = places.get(place)?.thresholds;
    if (!thresholds) return [];
    // Calls on the side, such as for a title, do not break a run.
    return runsIn(
      all.filter((turn) => turn.place === place && turn.input && turn.bytes),
      thresholds.clipped_turns,
      (turn, before) => turn.input === before.input && (turn.bytes ?? 0) >= (before.bytes ?? 0),
    ).filter((run) => measureGrowth(run) >= thresholds.clipped_growth);
  });
  const found = await occurrences(facts, { runs, badness: measureGrowth, unread });
  return found.map(({ activity, runs: [worst], atLeast, detection }) => ({
    ...detection,
    kind: "input_clipped",
    severity: "critical",
    title: `Input on ${nameOf(activity.place)} stayed at ${count(worst[0].input)} tokens while requests grew from ${bytes(worst[0].bytes)} to ${bytes(lastOf(worst).bytes)}, in ${atLeast}${counted(detection.allSessions?.length ?? 1, "session")}.`,
    advice: adviseOnSilentCut(worst[0].input),
    evidence: callsEvidence(
      `Request size of calls that each counted ${count(worst[0].input)} input tokens`,
      "bytes",
      worst.map((turn) => turn.bytes),
      1,
    ),
  }));
}

const bytesPerToken = (rows: readonly SizedPrompts[]): number =>
  sumOf(rows, (row) => row.bytes) / sumOf(rows, (row) => row.tokens);

/** Whatever their sessions, requests of many sizes all count one round number of tokens, and too few for their bytes. */
function piledClips(
  { timeline }: Facts,
  { place, series, thresholds }: JudgedPlace,
  pile: readonly [SizedPrompts, ...SizedPrompts[]],
  others: readonly SizedPrompts[],
): Detection[] {
  const size = pile[0].round_size;
  const hasOthers = sumOf(others, (row) => row.sized) >= thresholds.least_turns;
  const usual = hasOthers ? bytesPerToken(others) : MOST_BYTES_PER_TOKEN;
  const isHeavy = (row: SizedPrompts): boolean =>
    bytesPerToken([row]) >= Math.max(HEAVIER, thresholds.clipped_growth) * usual;
  const heavy = new Map(pile.filter(isHeavy).map((row) => [row.bucket, row]));
  const byBucket = (name: keyof SizedPrompts): number[] => timeline.starts.map((_, at) => heavy.get(at)?.[name] ?? 0);
  const counts = { ...series, bad: byBucket("sized"), total: series.turns };
  return traceHistory(counts, ruleOf(thresholds, PILE_SHARE), timeline.first).flatMap((history): Detection[] => {
    const own = pile.filter(({ bucket }) => covers(history, bucket));
    const [least, most] = [
      Math.min(...own.map((row) => row.least_bytes)),
      Math.max(...own.map((row) => row.most_bytes)),
    ];
    if (most < thresholds.clipped_growth * least) return [];
    const turns = sumOf(own, (row) => row.sized);
    return [
      {
        ...timingOf(timeline, history, { first_ts: byBucket("first_ts"), last_ts: byBucket("last_ts") }),
        kind: "input_clipped",
        where: place,
        severity: "critical",
        title: [
          `Input on ${nameOf(place)} stayed at ${count(size)} tokens in `,
          { figure: "turns", one: "call" },
          `, though requests ran from ${bytes(least)} to ${bytes(most)}.`,
        ],
        advice: adviseOnSilentCut(size),
        evidence: barsEvidence(`Size of requests that counted ${count(size)} input tokens`, "bytes", [
          ["What that many tokens usually take", hasOthers ? Math.round(usual * size) : null],
          ["Their mean", Math.round(bytesPerToken(own) * size), true],
          ["The largest", most, true],
        ]),
        turnCount: { among: "turns", input_tokens: size },
        impact: { turns },
      },
    ];
  });
}

const areAlike = (a: Detection, b: Detection): boolean => a.where === b.where && overlaps(hull(a.spans), hull(b.spans));

/** Both signs are of one finding, so where they meet, the one that sees more of the turns stands. */
function mergeSigns(flat: readonly Detection[], piled: readonly Detection[]): Detection[] {
  const countTurns = ({ turnCount, impact }: Detection): number =>
    turnCount.among === "listed" ? turnCount.turns.length : (impact?.turns ?? 0);
  const kept: Detection[] = [];
  for (const pile of piled.toSorted((a, b) => countTurns(b) - countTurns(a))) {
    const inSessions = flat.filter((other) => areAlike(pile, other));
    if (sumOf(inSessions, countTurns) >= countTurns(pile) || kept.some((other) => areAlike(pile, other))) continue;
    const allSessions = inSessions.flatMap((other) => other.allSessions ?? []);
    kept.push({ ...pile, sessions: inSessions.at(-1)?.sessions, allSessions });
  }
  return [...flat.filter((each) => !kept.some((pile) => areAlike(pile, each))), ...kept];
}

/** Part of the prompt never reaches the model. */
export async function inputClipped(facts: Facts): Promise<Detection[]> {
  const [flat, prompts, places] = await Promise.all([
    flatSessions(facts),
    piledPrompts(facts.data, facts.timeline, facts.thresholds),
    facts.read(placesByKey),
  ]);
  const piled = groupsOf(prompts, ({ place }) => place).flatMap((rows) => {
    const activity = places.get(rows[0].place);
    const others = rows.filter(({ round_size }) => round_size === 0);
    const piles = groupsOf(rows, ({ round_size }) => round_size).filter(([{ round_size }]) => round_size > 0);
    return activity ? piles.flatMap((pile) => piledClips(facts, activity, pile, others)) : [];
  });
  return [...mergeSigns(flat, piled), ...[...places.values()].flatMap((activity) => statedClips(facts, activity))];
}
