import { chainTurns } from "@/lib/queries/findings/chain-turns";
import { bytes, count, counted } from "@/lib/text/figures";
import { anyRule, courseOf, sumIn } from "../course";
import { type Draft, nameOf, roughTimingOf } from "../draft";
import { barsEvidence, callsEvidence } from "../evidence";
import { lastOf, occurrences, type Run, runsIn, shortlist } from "../occurrences";
import { sessionsShowing } from "../readings";
import { type Scene, type Survey, scenes, trafficOf } from "../survey";

const growthOf = (run: Run): number => (lastOf(run).bytes ?? 0) / (run[0].bytes ?? 1);

const ADVICE = "Raise its context length (num_ctx in Ollama), or compact before that size.";

/** The server's own log says that it cut prompts short. */
function statedClips({ timeline, thresholds }: Survey, scene: Scene): Draft[] {
  const { clipped: bad, turns, largest_clipped, narrowest } = scene.pulse;
  if (!bad.some(Boolean)) return [];
  const traffic = trafficOf([scene]);
  const total = bad.map((clips, bucket) => Math.max(clips, turns[bucket] ?? 0));
  const course = courseOf({ ...traffic, bad, total }, anyRule(thresholds), timeline.first);
  if (!course) return [];
  const clips = sumIn(course.spells, bad);
  const largest = Math.max(...largest_clipped.slice(timeline.first));
  const window = narrowest[largest_clipped.lastIndexOf(largest)] || null;
  return [
    {
      ...roughTimingOf(timeline, course, traffic, bad),
      kind: "input_clipped",
      variant: "stated",
      where: scene.site,
      outcomes: [],
      severity: "critical",
      title: `The server behind ${nameOf(scene.site)} cut ${counted(clips, "prompt")} of up to ${count(largest)} tokens${window ? ` to ${count(window)}` : " short"}.`,
      advice: `The model never saw the rest. ${ADVICE}`,
      evidence: barsEvidence("What was sent and kept", "tokens", [
        ["Largest prompt sent", largest, true],
        ["Window at run time", window],
      ]),
      toll: { turns: clips, users: 0, dollars: 0, unpriced: clips, search: { only: ["with_readings"] } },
    },
  ];
}

/** The server counts the same input however much is sent, so it is dropping part of the prompt. */
async function silentClips(survey: Survey): Promise<Draft[]> {
  const { data, timeline, thresholds } = survey;
  const { leads, unread } = shortlist(await sessionsShowing(survey, "clipped"));
  const runs = (await chainTurns(data, timeline, leads)).flatMap((session) => {
    // Calls on the side, such as for a title, do not break a run.
    const bySiteOfTurn = session.filter((turn) => turn.input && turn.bytes).sort((a, b) => a.site - b.site);
    return runsIn(
      bySiteOfTurn,
      thresholds.clipped_turns,
      (turn, before) =>
        turn.site === before.site && turn.input === before.input && (turn.bytes ?? 0) >= (before.bytes ?? 0),
    );
  });
  const found = {
    runs: runs.filter((run) => growthOf(run) >= thresholds.clipped_growth),
    badness: growthOf,
    unread,
  };
  return occurrences(survey, await survey.read(scenes), found).map(
    ({ scene, runs: [worst, ...rest], atLeast, draft }) => {
      const sessions = new Set([worst, ...rest].map((run) => run[0].chain)).size;
      return {
        ...draft,
        kind: "input_clipped",
        severity: "critical",
        title: `Input on ${nameOf(scene.site)} stayed at ${count(worst[0].input)} tokens while requests grew from ${bytes(worst[0].bytes)} to ${bytes(lastOf(worst).bytes)}, in ${atLeast}${counted(sessions, "session")}.`,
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
export async function inputClipped(survey: Survey): Promise<Draft[]> {
  const [silent, all] = await Promise.all([silentClips(survey), survey.read(scenes)]);
  return [...silent, ...all.flatMap((scene) => statedClips(survey, scene))];
}
