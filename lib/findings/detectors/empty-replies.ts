import { count } from "@/lib/text/figures";
import { type Detection, nameOf } from "../detection";
import { activities, type Facts } from "../facts";
import { sumOf } from "../rates";
import { recurrence } from "../recurrence";

/** An empty reply still takes a few tokens to end. */
const END_TOKENS = 8;

/** The model ends by itself with no text and no tool call. */
export async function emptyReplies(facts: Facts): Promise<Detection[]> {
  return (await facts.read(activities)).flatMap((activity): Detection[] => {
    const faults = activity.faults.filter((fault) => fault.outcome === "empty");
    const limit = facts.thresholds.empty_rate;
    return recurrence(facts, activity, { faults, limit, among: activity.series.with_text }).flatMap(
      (found): Detection[] => {
        const output = sumOf(found.faults, (fault) => fault.output_sum) / found.turns;
        const spent = output > END_TOKENS;
        const after = spent ? ` after ${count(output)} output tokens on average` : "";
        return [
          {
            ...found.timing,
            kind: "empty_replies",
            where: activity.place,
            narrowedTo: { outcome: ["empty"] },
            severity: found.severity,
            title: `${found.rate} of replies on ${nameOf(activity.place)} (${found.counts}) ended normally but empty${after}.`,
            advice: found.advising(
              spent
                ? "A higher cap will not help: the model spent its tokens and then stopped by itself. Retry an empty reply, lower the reasoning effort or change the model, and check that the text is not arriving in a reasoning field."
                : "The model stopped at once. Check the end of the prompt (a finished assistant message, or text after a tool result), and retry with a nudge to continue.",
            ),
            evidence: found.chart("Share of replies empty"),
            turnCount: { among: "faults" },
          },
        ];
      },
    );
  });
}
