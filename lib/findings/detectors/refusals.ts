import { type Detection, nameOf } from "../detection";
import type { Facts } from "../facts";
import { findRateEpisodes, withWorstSessions } from "../rate-faults";

/** A rise to a rate below this is no fault. */
const FLOOR = 0.002;

/** Replies are refused or filtered clearly more often than they used to be. Some routes refuse by design, so no rate is too high by itself. */
export async function refusals(facts: Facts): Promise<Detection[]> {
  const episodes = await findRateEpisodes(facts, {
    faults: ({ faults }) => faults.filter((fault) => fault.outcome === "filtered"),
    rule: (thresholds) => ({ limit: 1, rise: { factor: thresholds.refusal_rise, floor: FLOOR } }),
  });
  return (await withWorstSessions(facts, episodes)).map((found) => ({
    ...found.timing,
    kind: "refusals",
    where: found.where,
    narrowedTo: { outcome: ["filtered"] },
    severity: "warning",
    title: `${found.rate} of replies on ${nameOf(found.where)} (${found.counts}) were refused or filtered.`,
    advice: found.advising(
      "If a few users or sessions have most of them, look for abuse. Otherwise see what changed in the prompt, the model or the provider's filter.",
    ),
    evidence: found.chart("Share of replies refused or filtered"),
    turnCount: found.turnCount,
    sessions: found.sessions,
  }));
}
