import { CUT_OUTCOMES } from "@/lib/records/outcome";
import { adviseOnCaps } from "../cap-advice";
import { cutsOf, diagnose } from "../cut-causes";
import { type Detection, nameOf } from "../detection";
import type { Facts } from "../facts";
import { findRateEpisodes, withWorstSessions } from "../rate-faults";

/** A rise to a rate below this is no fault. */
const FLOOR = 0.001;

/** Replies are cut clearly more often than the threshold, or than they used to be. */
export async function truncation(facts: Facts): Promise<Detection[]> {
  const episodes = await findRateEpisodes(facts, {
    faults: cutsOf,
    rule: (thresholds) => ({
      limit: thresholds.truncation_rate,
      rise: { factor: thresholds.truncation_rise, floor: FLOOR },
    }),
  });
  const all = await withWorstSessions(facts, episodes);
  const onCaps = await adviseOnCaps(facts, all);
  return all.map((found) => {
    const [mostly, lately] = [diagnose(found.faults, found.thresholds), diagnose(found.latest, found.thresholds)];
    const changed = mostly.cause !== lately.cause || (lately.cause === "cap" && mostly.cap !== lately.cap);
    const where = changed && lately.where ? `${mostly.where}, and lately${lately.where}` : mostly.where;
    return {
      ...found.timing,
      kind: "truncation",
      where: found.where,
      narrowedTo: { outcome: CUT_OUTCOMES },
      severity: found.severity,
      title: `${found.rate} of replies on ${nameOf(found.where)} (${found.counts}) were cut off${where}.`,
      advice: found.advising(lately.advice) + (onCaps.get(found) ?? ""),
      evidence: found.chart("Share of replies cut"),
      turnCount: { ...found.turnCount, causes: undefined },
      sessions: found.sessions,
    };
  });
}
