import { count } from "@/lib/text/figures";
import { type Detection, nameOf } from "../detection";
import { type EarlyOverflows, earlyOverflows } from "../early-overflows";
import { barsEvidence } from "../evidence";
import type { Facts } from "../facts";
import { ANY } from "../history";
import { type Recurrence, recurrence } from "../recurrence";
import { thresholdsFor } from "../thresholds";

function describe(facts: Facts, { activity: { place }, row }: EarlyOverflows, found: Recurrence): Detection {
  const smallest = found.faults.reduce((a, b) => (b.least_input < a.least_input ? b : a));
  const { least_input: rejected, runtime: window, cap } = smallest;
  const accepted = row?.largest_accepted ?? null;
  const proof = `${accepted === null ? "None was seen accepted" : `The largest accepted was ${count(accepted)} tokens`} and the smallest refused was ${count(rejected)}.`;
  const widest = found.faults.reduce((most, fault) => Math.max(most, fault.runtime), 0);
  const input_below = Math.ceil(thresholdsFor(facts.thresholds, place.service).overflow_share * widest);
  return {
    ...found.timing,
    kind: "upstream_smaller",
    where: place,
    narrowedTo: { outcome: ["error"] },
    severity: found.severity,
    title: [
      "The provider refused ",
      { figure: "turns", one: "request" },
      ` from ${nameOf(place)} as too long, from ${count(rejected)} tokens, inside a window of ${count(window)}.`,
    ],
    advice:
      rejected + cap > window
        ? `The input plus the cap of ${count(cap)} passes the window, and providers count both. Lower the cap as the context grows, or compact earlier. ${proof}`
        : `${cap ? "The input plus the cap fits the window, so" : "First check that the input plus the cap fits the window. If it does,"} this provider serves a smaller one. ${proof} Set the window below that, or change provider.`,
    evidence: barsEvidence("What the provider took and refused", "tokens", [
      ["Window at run time", window],
      ["Smallest refused, with its cap", cap ? rejected + cap : null],
      ["Smallest refused", rejected, true],
      ["Largest accepted", accepted],
    ]),
    turnCount: { among: "faults", causes: ["overflow"], input_below },
  };
}

/** The provider refuses inputs that the runtime window allows. */
export async function upstreamSmaller(facts: Facts): Promise<Detection[]> {
  return [...(await facts.read(earlyOverflows)).values()].flatMap((overflows) => {
    const { activity, faults } = overflows;
    const episodes = recurrence(facts, activity, { ...ANY, faults, among: activity.series.turns });
    return episodes.map((found) => describe(facts, overflows, found));
  });
}
