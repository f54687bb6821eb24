import type { ReactNode } from "react";
import { Verdict } from "@/components/ui/verdict";
import type { Changes } from "@/components/view/address";
import { NoTurns } from "@/components/view/no-turns";
import type { View } from "@/components/view/view";
import { compareSides } from "@/lib/compare/compare";
import { readBy, readSides } from "@/lib/compare/sides";
import type { NamedComparison, Side } from "@/lib/compare/types";
import { storedSpan } from "@/lib/queries/dataset";
import { mapPair } from "@/lib/statistics/gap";
import { shortTime, wallClock } from "@/lib/text/times";
import { iso } from "@/lib/time/units";
import { MeasureTable } from "./measure-table";
import { OtherReleases } from "./other-releases";
import { RouteTable } from "./route-table";
import { SidePicker } from "./side-picker";
import { CompareVerdict } from "./verdict";
import { WorseCards } from "./worse-cards";

/** What the defaults chose, as parameters, so that a link which adds a filter still shows the same two sides. */
function pinSides(view: View, { by, a, b }: NamedComparison): Changes {
  if (by === "period") return {};
  return {
    by,
    a: a.value ?? "",
    b: b.value ?? "",
    service: by === "service" ? undefined : b.filters.service,
    from: b.from === iso(view.selection.from) ? undefined : b.from,
    a_from: a.from === b.from ? undefined : a.from,
  };
}

function NothingToCompare({ view }: { view: View }): ReactNode {
  if (!storedSpan(view.data)) return <NoTurns view={view} />;
  const by = readBy(view.query);
  const advice = by === "version" ? "Send a version with each turn, or compare" : "Compare";
  return (
    <>
      <Verdict tone="blind" detail={`${advice} by another field or by period.`}>
        These turns have no two values of {by} to compare.
      </Verdict>
      <SidePicker by={by} pinned={{}} />
    </>
  );
}

export async function compareView(view: View): Promise<ReactNode> {
  const { data, query, tz, now } = view;
  const sides = await readSides(data, query, view);
  if (!sides) return <NothingToCompare view={view} />;
  const comparison = await compareSides(data, sides);
  const { by, a, b } = comparison;
  const pinned = pinSides(view, comparison);
  const clock = ({ from, to }: Side): [string, string] => [
    wallClock(from, tz).slice(0, 16),
    wallClock(to ?? now, tz).slice(0, 16),
  ];
  const startsEarlier = by !== "period" && sides.a.from < view.selection.from;
  return (
    <>
      <CompareVerdict view={view} comparison={comparison} />
      <SidePicker by={by} pinned={pinned} periods={by === "period" ? mapPair(comparison, clock) : undefined} />
      {startsEarlier && (
        <p role="note" className="text-muted">
          To take in the baseline's turns, this reaches back to {shortTime(a.from, tz)}.
        </p>
      )}
      <WorseCards view={view} comparison={comparison} />
      {a.turns + b.turns > 0 && <MeasureTable view={view} comparison={comparison} />}
      <RouteTable view={view} comparison={comparison} pinned={pinned} />
      {by === "version" && b.filters.service && <OtherReleases view={view} shown={b.filters.service} />}
    </>
  );
}
