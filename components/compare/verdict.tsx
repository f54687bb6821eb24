import type { ReactNode } from "react";
import type { Tone } from "@/components/ui/tone";
import { Verdict } from "@/components/ui/verdict";
import type { View } from "@/components/view/view";
import type { MeasureName } from "@/lib/compare/measures";
import type { Verdict as MeasureVerdict, NamedComparison } from "@/lib/compare/types";
import { isKnown, topicsText } from "@/lib/compare/wording";
import { FEWEST_TURNS } from "@/lib/statistics/proportions";
import { count, counted } from "@/lib/text/figures";
import { describeSides } from "./wording";

function conclude(view: View, comparison: NamedComparison): [tone: Tone, sentence: string, detail?: string] {
  const { a, b } = describeSides(comparison, view.tz, view.now);
  const { measures, routes } = comparison;
  const empty = (["b", "a"] as const).find((side) => comparison[side].turns === 0);
  if (empty) {
    const when = comparison.by === "period" ? "" : ` ${view.period}`;
    return ["blind", `There are no turns of ${{ a, b }[empty]}${when}, so there is nothing to compare.`];
  }
  if (routes.every(({ turns }) => turns.a === 0 || turns.b === 0)) {
    return [
      "blind",
      `${b} has no route in common with ${a}.`,
      "Only like turns are compared, so the figures below have no verdict.",
    ];
  }
  const sizes = `${counted(comparison.b.turns, "turn")} against ${count(comparison.a.turns)}`;
  if (measures.every(({ change }) => change === null)) {
    return [
      "blind",
      `Too few turns to compare ${b} with ${a}.`,
      `${sizes}. It takes ${FEWEST_TURNS} on each side, on the same routes.`,
    ];
  }
  const named = (wanted: MeasureVerdict): MeasureName[] =>
    measures.filter((measure) => measure.verdict === wanted && isKnown(measure)).map(({ name }) => name);
  const [worse, better, unclear] = [named("worse"), named("better"), named("unclear")];
  const detail = [
    `${sizes}, compared route by route.`,
    worse.length > 0 && better.length > 0 && `It is better in ${topicsText(better)}.`,
    worse.length === 0 && unclear.length > 0 && `The turns so far cannot settle ${topicsText(unclear)}.`,
  ]
    .filter(Boolean)
    .join(" ");
  if (worse.length > 0) return ["critical", `${b} is worse than ${a} in ${topicsText(worse)}.`, detail];
  const tone = unclear.length > 0 ? "info" : "good";
  if (better.length > 0)
    return [tone, `${b} is better than ${a} in ${topicsText(better)}, and clearly worse in nothing.`, detail];
  return [tone, `${b} is ${unclear.length > 0 ? "not clearly" : "no"} worse than ${a}.`, detail];
}

export function CompareVerdict({ view, comparison }: { view: View; comparison: NamedComparison }): ReactNode {
  const [tone, sentence, detail] = conclude(view, comparison);
  return (
    <Verdict tone={tone} detail={detail}>
      {sentence.charAt(0).toUpperCase() + sentence.slice(1)}
    </Verdict>
  );
}
