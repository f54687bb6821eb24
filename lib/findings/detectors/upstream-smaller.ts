import type { Fault } from "@/lib/queries/findings/faults";
import { count, counted } from "@/lib/text/figures";
import { type Detection, nameOf } from "../detection";
import { barsEvidence } from "../evidence";
import { activities, type Facts, samePlace } from "../facts";
import { ANY } from "../history";
import { windowRows } from "../readings";
import { recurrence } from "../recurrence";

/** The provider refuses inputs that the runtime window allows. */
export async function upstreamSmaller(facts: Facts): Promise<Detection[]> {
  const [rows, all] = await Promise.all([facts.read(windowRows), facts.read(activities)]);
  return all.flatMap((activity): Detection[] => {
    const overflows = activity.faults.filter((fault) => fault.cause === "overflow");
    if (overflows.length === 0) return [];
    const alike = rows.filter(({ place }) => samePlace(place, activity.place));
    const row = alike.find((candidate) => candidate.smallest_rejected !== null) ?? alike[0];
    // A failed call is often logged without its window.
    const windowOf = (fault: Fault): number =>
      fault.runtime || activity.series.narrowest[fault.bucket] || (row?.runtime ?? 0);
    const faults = overflows.filter((fault) => fault.least_input < facts.thresholds.overflow_share * windowOf(fault));
    const found = recurrence(facts, activity, { ...ANY, faults, among: activity.series.turns }).at(-1);
    const smallest = found?.faults.toSorted((a, b) => a.least_input - b.least_input)[0];
    if (!found || !smallest) return [];

    const [rejected, window, accepted] = [smallest.least_input, windowOf(smallest), row?.largest_accepted ?? null];
    const proof = `${accepted === null ? "None was seen accepted" : `The largest accepted was ${count(accepted)} tokens`} and the smallest refused was ${count(rejected)}.`;
    return [
      {
        ...found.timing,
        kind: "upstream_smaller",
        where: activity.place,
        narrowedTo: { outcome: ["error"] },
        severity: found.severity,
        title: `The provider refused ${counted(found.turns, "request")} from ${nameOf(activity.place)} as too long, from ${count(rejected)} tokens, inside a window of ${count(window)}.`,
        advice:
          rejected + smallest.cap > window
            ? `The input plus the cap of ${count(smallest.cap)} passes the window, and providers count both. Lower the cap as the context grows, or compact earlier. ${proof}`
            : `${smallest.cap ? "The input plus the cap fits the window, so" : "First check that the input plus the cap fits the window. If it does,"} this provider serves a smaller one. ${proof} Set the window below that, or change provider.`,
        evidence: barsEvidence("What the provider took and refused", "tokens", [
          ["Window at run time", window],
          ["Smallest refused, with its cap", smallest.cap ? rejected + smallest.cap : null],
          ["Smallest refused", rejected, true],
          ["Largest accepted", accepted],
        ]),
        turnCount: { among: "faults", causes: ["overflow"] },
      },
    ];
  });
}
