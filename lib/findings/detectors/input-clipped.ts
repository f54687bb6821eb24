import { chainTurns } from "@/lib/queries/findings/chain-turns";
import { bytes, count, counted } from "@/lib/text/figures";
import { type Detection, nameOf, roughTimingOf } from "../detection";
import { barsEvidence, callsEvidence } from "../evidence";
import { type Activity, activities, type Facts, trafficOf } from "../facts";
import { anyRule, sumIn, traceHistory } from "../history";
import { lastOf, occurrences, type Run, runsIn, shortlist } from "../occurrences";
import { sessionsShowing } from "../readings";

const growthOf = (run: Run): number => (lastOf(run).bytes ?? 0) / (run[0].bytes ?? 1);

const ADVICE = "Raise its context length (num_ctx in Ollama), or compact before that size.";

/** The server's own log says that it cut prompts short. */
function statedClips({ timeline, thresholds }: Facts, activity: Activity): Detection[] {
  const { clipped: bad, turns, largest_clipped, narrowest } = activity.series;
  if (!bad.some(Boolean)) return [];
  const traffic = trafficOf([activity]);
  const total = bad.map((clips, bucket) => Math.max(clips, turns[bucket] ?? 0));
  const history = traceHistory({ ...traffic, bad, total }, anyRule(thresholds), timeline.first).at(-1);
  if (!history) return [];
  const clips = sumIn(history, bad);
  const largest = Math.max(...largest_clipped.slice(timeline.first));
  const window = narrowest[largest_clipped.lastIndexOf(largest)] || null;
  return [
    {
      ...roughTimingOf(timeline, history, traffic, bad),
      kind: "input_clipped",
      variant: "stated",
      where: activity.place,
      outcomes: [],
      severity: "critical",
      title: `The server behind ${nameOf(activity.place)} cut ${counted(clips, "prompt")} of up to ${count(largest)} tokens${window ? ` to ${count(window)}` : " short"}.`,
      advice: `The model never saw the rest. ${ADVICE}`,
      evidence: barsEvidence("What was sent and kept", "tokens", [
        ["Largest prompt sent", largest, true],
        ["Window at run time", window],
      ]),
      turnCount: { turns: clips, users: 0, dollars: 0, unpriced: clips, search: { only: ["with_readings"] } },
    },
  ];
}

/** The server counts the same input however much is sent, so it is dropping part of the prompt. */
async function silentClips(facts: Facts): Promise<Detection[]> {
  const { data, timeline, thresholds } = facts;
  const { candidates, unread } = shortlist(await sessionsShowing(facts, "clipped"));
  const runs = (await chainTurns(data, timeline, candidates)).flatMap((session) => {
    // Calls on the side, such as for a title, do not break a run.
    const bySiteOfTurn = session.filter((turn) => turn.input && turn.bytes).sort((a, b) => a.place - b.place);
    return runsIn(
      bySiteOfTurn,
      thresholds.clipped_turns,
      (turn, before) =>
        turn.place === before.place && turn.input === before.input && (turn.bytes ?? 0) >= (before.bytes ?? 0),
    );
  });
  const found = {
    runs: runs.filter((run) => growthOf(run) >= thresholds.clipped_growth),
    badness: growthOf,
    unread,
  };
  return occurrences(facts, await facts.read(activities), found).map(
    ({ activity, runs: [worst, ...rest], atLeast, detection }) => {
      const sessions = new Set([worst, ...rest].map((run) => run[0].chain)).size;
      return {
        ...detection,
        kind: "input_clipped",
        severity: "critical",
        title: `Input on ${nameOf(activity.place)} stayed at ${count(worst[0].input)} tokens while requests grew from ${bytes(worst[0].bytes)} to ${bytes(lastOf(worst).bytes)}, in ${atLeast}${counted(sessions, "session")}.`,
        advice: `The server silently cuts the prompt to ${count(worst[0].input)} tokens, so the model never sees the rest. ${ADVICE}`,
        evidence: callsEvidence(
          `Request size of calls that each counted ${count(worst[0].input)} input tokens`,
          "bytes",
          worst.map((turn) => turn.bytes),
          1,
        ),
      };
    },
  );
}

/** Part of the prompt never reaches the model. */
export async function inputClipped(facts: Facts): Promise<Detection[]> {
  const [silent, all] = await Promise.all([silentClips(facts), facts.read(activities)]);
  return [...silent, ...all.flatMap((activity) => statedClips(facts, activity))];
}
