import { count } from "@/lib/text/figures";
import { findCeilings } from "../ceilings";
import { type Detection, nameOf } from "../detection";
import type { Facts } from "../facts";
import { findRateEpisodes, withWorstSessions } from "../rate-faults";
import { commonest } from "../rates";

async function findSuspects(facts: Facts): Promise<Detection[]> {
  const episodes = await findRateEpisodes(facts, {
    faults: ({ faults }) => faults.filter((fault) => fault.outcome === "suspect"),
    rule: (thresholds) => ({ limit: thresholds.suspect_rate }),
  });
  return (await withWorstSessions(facts, episodes)).map((found) => {
    const cap = commonest(found.latest, (fault) => fault.cap)?.value;
    return {
      ...found.timing,
      kind: "hidden_cap",
      where: found.where,
      narrowedTo: { outcome: ["suspect"] },
      severity: found.severity,
      title: `${found.rate} of replies on ${nameOf(found.where)} (${found.counts}) end exactly at the cap of ${count(cap)} tokens, yet are not reported as cut.`,
      advice: found.advising(
        "They were almost certainly cut, and a gateway or SDK rewrites the stop reason. Raise the cap, log the provider's own reason, and treat a reply at the cap as cut.",
      ),
      evidence: found.chart("Share of turns at the cap but not reported as cut"),
      turnCount: found.turnCount,
      sessions: found.sessions,
    };
  });
}

/** Replies meet a cap that the stop reason, or the request, does not own up to. */
export async function hiddenCap(facts: Facts): Promise<Detection[]> {
  return (await Promise.all([findSuspects(facts), findCeilings(facts)])).flat();
}
