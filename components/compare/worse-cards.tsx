import clsx from "clsx";
import type { ReactNode } from "react";
import { Card } from "@/components/ui/card";
import { QuietLink } from "@/components/ui/link";
import { groupFilters, type View } from "@/components/view/view";
import { MEASURES } from "@/lib/compare/measures";
import type { ComparedMeasure, NamedComparison } from "@/lib/compare/types";
import { amountText, findEvidence, routeText } from "@/lib/compare/wording";
import { counted } from "@/lib/text/figures";
import { linkSide } from "./links";
import { nameSides } from "./wording";

interface WorseProps {
  view: View;
  comparison: NamedComparison;
}

/** On the busiest route that is worse by itself, if there is one. */
function WorseCard({ view, comparison, measure }: WorseProps & { measure: ComparedMeasure }): ReactNode {
  const [route, ...others] = measure.worse_on;
  const { a = 0, b = 0, ...place } = route ?? measure.matched ?? {};
  const [path, narrowing] = findEvidence(measure.name);
  const names = nameSides(comparison);
  const where =
    route && `On ${routeText(place)}${others.length > 0 ? `, and ${counted(others.length, "more route")}` : ""}`;
  const isMixed = comparison.routes.length > 1;
  return (
    <Card title={MEASURES[measure.name].label} tone="critical" note={where ?? (isMixed && "At the same mix of routes")}>
      <div className="mt-auto grid grid-cols-[auto_1fr_auto] items-center gap-x-3 gap-y-2">
        {(["a", "b"] as const).map((side) => (
          <div key={side} className="contents">
            <bdi className="max-w-28 truncate text-muted">{names[side]}</bdi>
            <div
              className={clsx("h-2.5 min-w-0.5 rounded-sm", side === "a" ? "bg-edge" : "bg-critical")}
              style={{ width: `${(100 * { a, b }[side]) / Math.max(a, b)}%` }}
            />
            <span className={clsx("text-right tabular-nums", side === "b" && "font-semibold")}>
              <QuietLink href={linkSide(view, comparison[side], path, { ...groupFilters(place), ...narrowing })}>
                {amountText(measure.unit, { a, b }[side])}
              </QuietLink>
            </span>
          </div>
        ))}
      </div>
    </Card>
  );
}

export function WorseCards(props: WorseProps): ReactNode {
  const worse = props.comparison.measures.filter(({ verdict }) => verdict === "worse");
  if (worse.length === 0) return null;
  return (
    <div className="grid gap-4 md:grid-cols-2 xl:grid-cols-3">
      {worse.map((measure) => (
        <WorseCard key={measure.name} {...props} measure={measure} />
      ))}
    </div>
  );
}
