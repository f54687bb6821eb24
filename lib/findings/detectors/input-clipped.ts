import { chainTurns } from "@/lib/queries/findings/chain-turns";
import { bytes, count, counted } from "@/lib/text/figures";
import { type Draft, nameOf } from "../draft";
import { callsEvidence } from "../evidence";
import { lastOf, occurrences, type Run, runsIn, shortlist } from "../occurrences";
import { sessionsShowing } from "../readings";
import { type Survey, scenes } from "../survey";

const growthOf = (run: Run): number => (lastOf(run).bytes ?? 0) / (run[0].bytes ?? 1);

/** The server counts the same input however much is sent, so it is dropping part of the prompt. */
export async function inputClipped(survey: Survey): Promise<Draft[]> {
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
        advice: `The server silently cuts the prompt to ${count(worst[0].input)} tokens, so the model never sees the rest. Raise its context length (num_ctx in Ollama), or compact before that size.`,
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
