import { count } from "@/lib/text/figures";
import { type Draft, nameOf } from "../draft";
import { sumOf } from "../rates";
import { recurrence } from "../recurrence";
import { type Survey, scenes } from "../survey";

/** An empty reply still takes a few tokens to end. */
const END_TOKENS = 8;

/** The model ends by itself with no text and no tool call. */
export async function emptyReplies(survey: Survey): Promise<Draft[]> {
  return (await survey.read(scenes)).flatMap((scene): Draft[] => {
    const faults = scene.faults.filter((fault) => fault.outcome === "empty");
    const limit = survey.thresholds.empty_rate;
    const found = recurrence(survey, scene, { faults, limit, among: scene.pulse.with_text });
    if (!found) return [];
    const output = sumOf(found.faults, (fault) => fault.output_sum) / found.turns;
    const spent = output > END_TOKENS;
    const after = spent ? ` after ${count(output)} output tokens on average` : "";
    return [
      {
        ...found.timing,
        kind: "empty_replies",
        where: scene.site,
        narrowedTo: { outcome: ["empty"] },
        severity: found.severity,
        title: `${found.rate} of replies on ${nameOf(scene.site)} (${found.counts}) ended normally but empty${after}.`,
        advice: found.advising(
          spent
            ? "A higher cap will not help: the model spent its tokens and then stopped by itself. Retry an empty reply, lower the reasoning effort or change the model, and check that the text is not arriving in a reasoning field."
            : "The model stopped at once. Check the end of the prompt (a finished assistant message, or text after a tool result), and retry with a nudge to continue.",
        ),
        evidence: found.chart("Share of replies empty"),
        toll: { among: "faults" },
      },
    ];
  });
}
