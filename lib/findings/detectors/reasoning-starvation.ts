import type { Fault } from "@/lib/queries/findings/faults";
import { count, listed } from "@/lib/text/figures";
import { diagnose } from "../cut-causes";
import { type Detection, nameOf } from "../detection";
import { activities, type Facts } from "../facts";
import { groupsOf, sumOf } from "../rates";
import { recurrence } from "../recurrence";

const MOST_CAPS_NAMED = 3;

/** The caps under which turns starved again and again, lowest first. */
function starvingCaps(starved: readonly Fault[], least: number): number[] {
  return groupsOf(starved, (fault) => fault.cap)
    .filter((faults) => faults[0].cap > 0 && sumOf(faults, (fault) => fault.turns) >= least)
    .map((faults) => faults[0].cap)
    .sort((a, b) => a - b);
}

/** The output budget is spent before the first word. */
export async function reasoningStarvation(facts: Facts): Promise<Detection[]> {
  const { thresholds } = facts;
  return (await facts.read(activities)).flatMap((activity): Detection[] => {
    const faults = activity.faults.filter((fault) => fault.outcome === "starved");
    return recurrence(facts, activity, { faults, limit: thresholds.starved_rate }).flatMap((found): Detection[] => {
      const diagnosis = diagnose(found.latest, thresholds);
      const caps = starvingCaps(found.faults, thresholds.least_turns).slice(-MOST_CAPS_NAMED).map(count);
      const spender = found.latest.some((fault) => fault.reasoning_sum > 0) ? "reasoning used up" : "the model used up";
      const atCap = diagnosis.cause === "cap";
      const because = atCap
        ? `${spender} ${caps.length > 1 ? `caps of ${listed(caps)}` : `the cap of ${count(diagnosis.cap)}`} tokens before the first word`
        : `they were cut${diagnosis.where} before the first word`;
      const capAdvice =
        caps.length > 1
          ? `Turns starve at caps of ${listed(caps)}, so a higher cap alone has not cured it. Lower the reasoning effort, or give reasoning a budget of its own.`
          : `Reasoning and the reply share one cap. Raise it well above ${count(diagnosis.cap)} tokens; if turns still starve, lower the reasoning effort.`;
      return [
        {
          ...found.timing,
          kind: "reasoning_starvation",
          where: activity.place,
          narrowedTo: { outcome: ["starved"] },
          severity: found.severity,
          title: `${found.rate} of replies on ${nameOf(activity.place)} (${found.counts}) were blank because ${because}.`,
          advice: found.advising(
            atCap ? capAdvice : `${diagnosis.advice} A lower reasoning effort also leaves more for the reply.`,
          ),
          evidence: found.chart("Share of turns starved"),
          turnCount: { among: "faults" },
        },
      ];
    });
  });
}
