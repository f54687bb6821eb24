import type { Fault } from "@/lib/queries/findings/faults";
import { count, listed } from "@/lib/text/figures";
import { findLimit } from "../cut-causes";
import { type Detection, nameOf } from "../detection";
import type { Facts } from "../facts";
import { findRateEpisodes, type RateEpisode, withWorstSessions } from "../rate-faults";
import { groupsOf, sumOf } from "../rates";

const MOST_CAPS_NAMED = 3;

/** The caps under which turns starved again and again, lowest first. */
function starvingCaps(starved: readonly Fault[], least: number): number[] {
  return groupsOf(starved, (fault) => fault.cap)
    .filter((faults) => faults[0].cap > 0 && sumOf(faults, (fault) => fault.turns) >= least)
    .map((faults) => faults[0].cap)
    .sort((a, b) => a - b);
}

function explain({ faults, latest, thresholds }: RateEpisode): { because: string; advice: string } {
  const limit = findLimit(latest, thresholds);
  const reasoned = latest.some((fault) => fault.reasoning_sum > 0);
  if (limit.cause !== "cap") {
    const effort = reasoned ? " A lower reasoning effort also leaves more for the reply." : "";
    return { because: `they were cut${limit.where} before the first word`, advice: `${limit.advice}${effort}` };
  }
  const caps = starvingCaps(faults, thresholds.least_turns).slice(-MOST_CAPS_NAMED).map(count);
  const spent = caps.length > 1 ? `caps of ${listed(caps)}` : `the cap of ${count(limit.cap)}`;
  return {
    because: `${reasoned ? "reasoning" : "the model"} used up ${spent} tokens before the first word`,
    advice:
      caps.length > 1
        ? `Turns starve at ${spent}, so a higher cap alone has not cured it. Lower the reasoning effort, or give reasoning a budget of its own.`
        : `Reasoning and the reply share one cap. Raise it well above ${count(limit.cap)} tokens; if turns still starve, lower the reasoning effort.`,
  };
}

/** The output budget is spent before the first word. A reply that spent no token at all is only a cut. */
export async function reasoningStarvation(facts: Facts): Promise<Detection[]> {
  const episodes = await findRateEpisodes(facts, {
    faults: ({ faults }) => faults.filter(({ outcome, cause }) => outcome === "starved" && cause !== "nothing"),
    rule: (thresholds) => ({ limit: thresholds.starved_rate }),
  });
  return (await withWorstSessions(facts, episodes)).map((found) => {
    const { because, advice } = explain(found);
    return {
      ...found.timing,
      kind: "reasoning_starvation",
      where: found.where,
      narrowedTo: { outcome: ["starved"] },
      severity: found.severity,
      title: `${found.rate} of replies on ${nameOf(found.where)} (${found.counts}) were blank because ${because}.`,
      advice: found.advising(advice),
      evidence: found.chart("Share of turns starved"),
      turnCount: found.turnCount,
      sessions: found.sessions,
    };
  });
}
