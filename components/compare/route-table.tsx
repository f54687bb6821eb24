import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { QuietLink, TextLink } from "@/components/ui/link";
import { Name } from "@/components/ui/name";
import { type Column, Table } from "@/components/ui/table";
import type { Changes } from "@/components/view/address";
import { CountLink } from "@/components/view/count-link";
import { groupFilters, type View } from "@/components/view/view";
import type { ComparedRoute, NamedComparison } from "@/lib/compare/types";
import { isRest, routeText, topicsText } from "@/lib/compare/wording";
import { FEWEST_TURNS } from "@/lib/statistics/proportions";
import { count } from "@/lib/text/figures";
import { linkSide } from "./links";
import { nameSides } from "./wording";

function Changed({ route: { turns, worse, better } }: { route: ComparedRoute }): ReactNode {
  const fewer = Math.min(turns.a, turns.b);
  if (fewer < FEWEST_TURNS) return <Badge tone="blind">{fewer === 0 ? "on one side only" : "too few turns"}</Badge>;
  if (worse.length + better.length === 0) return <span className="text-muted">No clear change</span>;
  return (
    <div className="space-y-1">
      {worse.length > 0 && (
        <div>
          <Badge tone="critical">worse</Badge> {topicsText(worse)}
        </div>
      )}
      {better.length > 0 && (
        <div>
          <Badge tone="good">better</Badge> {topicsText(better)}
        </div>
      )}
    </div>
  );
}

const filtersOf = ({ turns: _turns, worse: _worse, better: _better, ...place }: ComparedRoute): Changes =>
  groupFilters(place);

interface RouteTableProps {
  view: View;
  comparison: NamedComparison;
  /** The parameters that name the two sides. */
  pinned: Changes;
}

export function RouteTable({ view, comparison, pinned }: RouteTableProps): ReactNode {
  const { routes } = comparison;
  if (routes.length < 2) return null;
  const headers = nameSides(comparison);
  const columns: Column<ComparedRoute>[] = [
    {
      header: "Route",
      cell: (route) => (
        <QuietLink href={!isRest(route) && view.here({ ...pinned, ...filtersOf(route) })}>
          <Name>{routeText(route)}</Name>
        </QuietLink>
      ),
    },
    { header: "By itself", cell: (route) => <Changed route={route} /> },
    ...(["a", "b"] as const).map(
      (side): Column<ComparedRoute> => ({
        header: `${headers[side]}, turns`,
        numeric: true,
        wide: true,
        cell: (route) =>
          isRest(route) ? (
            count(route.turns[side])
          ) : (
            <CountLink turns={route.turns[side]} href={linkSide(view, comparison[side], "/turns", filtersOf(route))} />
          ),
      }),
    ),
  ];
  return (
    <Card title="Route by route">
      <Table
        label="Routes"
        columns={columns}
        rows={routes.slice(0, view.limit)}
        keyOf={(route) => JSON.stringify(filtersOf(route))}
      />
      {routes.length > view.limit && (
        <TextLink href={view.here({ limit: String(routes.length) })} scroll={false}>
          Show all {count(routes.length)}
        </TextLink>
      )}
    </Card>
  );
}
