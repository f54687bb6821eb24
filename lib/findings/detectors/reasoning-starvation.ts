import { count, listed } from "@/lib/text/figures";
import { adviseOnCaps } from "../cap-advice";
import { findLimit } from "../cut-causes";
import { type Detection, nameOf } from "../detection";
import type { Facts } from "../facts";
import { findRateEpisodes, type RateEpisode, withWorstSessions } from "../rate-faults";
import { groupsOf, sumOf } from "../rates";

const MOST_CAPS_NAMED = 3;

/** The caps under which turns starved again and again, lowest first. */
function listStarvingCaps({ faults: starved, thresholds }: RateEpisode): number[] {
  return groupsOf(starved, (fault) => fault.cap)
    .filter((faults) => faults[0].cap > 0 && sumOf(faults, (fault) => fault.turns) >= thresholds.least_turns)
    .map((faults) => faults[0].cap)
    .sort((a, b) => a - b);
}

function explain(episode: RateEpisode): { because: string; advice: string } {
  const { latest, thresholds } = episode;
  const limit = findLimit(latest, thresholds);
  const reasoned = latest.some((fault) => fault.reasoning_sum > 0);
  if (limit.cause !== "cap") {
    const effort = reasoned ? " A lower reasoning effort also leaves more for the reply." : "";
    return { because: `they were cut${limit.where} before the first word`, advice: `${limit.advice}${effort}` };
  }
  const caps = listStarvingCaps(episode).slice(-MOST_CAPS_NAMED).map(count);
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
  const all = await withWorstSessions(facts, episodes);
  const onCaps = await adviseOnCaps(
    facts,
    all.filter((found) => listStarvingCaps(found).length <= 1),
  );
  return all.map((found) => {
    const { because, advice } = explain(found);
    return {
      ...found.timing,
      kind: "reasoning_starvation",
      where: found.where,
      narrowedTo: { outcome: ["starved"] },
      severity: found.severity,
      title: `${found.rate} of replies on ${nameOf(found.where)} (${found.counts}) were blank because ${because}.`,
      advice: found.advising(advice) + (onCaps.get(found) ?? ""),
      evidence: found.chart("Share of turns starved"),
      turnCount: found.turnCount,
      sessions: found.sessions,
    };
  });
}
