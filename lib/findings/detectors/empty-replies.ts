import { count } from "@/lib/text/figures";
import { areRetried } from "../cut-causes";
import { type Detection, nameOf } from "../detection";
import type { Facts } from "../facts";
import { findRateEpisodes, withWorstSessions } from "../rate-faults";
import { sumOf } from "../rates";

/** An empty reply still takes a few tokens to end. */
const END_TOKENS = 8;

function advise(output: number | null, retried: boolean): string {
  if (output === null) {
    return "Log output_tokens, to tell a model that stopped at once from one that spent its tokens elsewhere. Check the end of the prompt, and that the text is not arriving in a reasoning field.";
  }
  return output > END_TOKENS
    ? `A higher cap will not help: the model spent its tokens and then stopped by itself. ${retried ? "Lower" : "Retry an empty reply, lower"} the reasoning effort or change the model, and check that the text is not arriving in a reasoning field.`
    : `The model stopped at once. Check the end of the prompt (a finished assistant message, or text after a tool result)${retried ? "" : ", and retry with a nudge to continue"}.`;
}

/** The model ends by itself with no text and no tool call. */
export async function emptyReplies(facts: Facts): Promise<Detection[]> {
  const episodes = await findRateEpisodes(facts, {
    faults: ({ faults }) => faults.filter((fault) => fault.outcome === "empty"),
    among: "with_text",
    rule: (thresholds) => ({ limit: thresholds.empty_rate }),
  });
  return (await withWorstSessions(facts, episodes)).map((found) => {
    const measured = sumOf(found.faults, (fault) => fault.with_output);
    const output = measured > 0 ? sumOf(found.faults, (fault) => fault.output_sum) / measured : null;
    const after = (output ?? 0) > END_TOKENS ? ` after ${count(output)} output tokens on average` : "";
    return {
      ...found.timing,
      kind: "empty_replies",
      where: found.where,
      narrowedTo: { outcome: ["empty"] },
      severity: found.severity,
      title: `${found.rate} of replies on ${nameOf(found.where)} (${found.counts}) ended normally but empty${after}.`,
      advice: found.advising(advise(output, areRetried(found.latest))),
      evidence: found.chart("Share of replies empty"),
      turnCount: found.turnCount,
      sessions: found.sessions,
    };
  });
}
