import type { Fault } from "@/lib/queries/findings/faults";
import { count, listed } from "@/lib/text/figures";
import { diagnose } from "../cut-causes";
import { type Draft, nameOf } from "../draft";
import { groupsOf, sumOf } from "../rates";
import { recurrence } from "../recurrence";
import { type Survey, scenes } from "../survey";

const MOST_CAPS_NAMED = 3;

/** The caps under which turns starved again and again, lowest first. */
function starvingCaps(starved: readonly Fault[], least: number): number[] {
  return groupsOf(starved, (fault) => fault.cap)
    .filter((faults) => faults[0].cap > 0 && sumOf(faults, (fault) => fault.turns) >= least)
    .map((faults) => faults[0].cap)
    .sort((a, b) => a - b);
}

/** The output budget is spent before the first word. */
export async function reasoningStarvation(survey: Survey): Promise<Draft[]> {
  const { thresholds } = survey;
  return (await survey.read(scenes)).flatMap((scene): Draft[] => {
    const faults = scene.faults.filter((fault) => fault.outcome === "starved");
    const found = recurrence(survey, scene, { faults, limit: thresholds.starved_rate });
    if (!found) return [];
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
        where: scene.site,
        narrowedTo: { outcome: ["starved"] },
        severity: found.severity,
        title: `${found.rate} of replies on ${nameOf(scene.site)} (${found.counts}) were blank because ${because}.`,
        advice: found.advising(
          atCap ? capAdvice : `${diagnosis.advice} A lower reasoning effort also leaves more for the reply.`,
        ),
        evidence: found.chart("Share of turns starved"),
        toll: { among: "faults" },
      },
    ];
  });
}
