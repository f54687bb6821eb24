import type { ReactNode } from "react";
import { REST_COLOR, SERIES_COLORS, type Series } from "@/components/charts/chart-parts";
import { Sparkline } from "@/components/charts/sparkline";
import type { TimeAxis } from "@/components/charts/time-axis";
import { TimeChart } from "@/components/charts/time-chart";
import { Card } from "@/components/ui/card";
import { QuietLink } from "@/components/ui/link";
import { type Column, Table } from "@/components/ui/table";
import type { Changes } from "@/components/view/address";
import { CountLink } from "@/components/view/count-link";
import { groupColumns, groupKey, groupName, MoreRows } from "@/components/view/group-columns";
import { groupFilters, type View } from "@/components/view/view";
import type { Breakdown, Timed } from "@/lib/queries/breakdown";
import type { SpendFigures } from "@/lib/queries/cost";
import { counted, percent } from "@/lib/text/figures";
import { costText } from "@/lib/text/spend";
import { Amount } from "./amount";
import { perFreeTurnText, retriesShare } from "./wording";

type Figures = Breakdown<SpendFigures>;
type Row = Figures["rows"][number];

export function freeCosts({ series = [] }: Timed<SpendFigures>): (number | null)[] {
  return series.map((bucket) => (bucket.turns === 0 ? null : bucket.free.cost_usd));
}

function stackOf({ total, rows }: Figures): Series[] {
  const spending = rows.filter((row) => row.free.cost_usd);
  const named = SERIES_COLORS.flatMap((color, index) => {
    const row = spending[index];
    return row ? [{ label: groupName(row.group), color, values: freeCosts(row) }] : [];
  });
  const rest = freeCosts(total).map(
    (all, bucket) =>
      all &&
      Math.max(
        0,
        named.reduce((left, { values }) => left - (values[bucket] ?? 0), all),
      ),
  );
  const whole = { label: named.length > 0 ? "the rest" : "free turns", color: REST_COLOR, values: rest };
  return spending.length > named.length || named.length === 0 ? [...named, whole] : named;
}

export function FreeTurns({ view, figures, axis }: { view: View; figures: Figures; axis: TimeAxis }): ReactNode {
  const turnsOf = (row: Row, changes?: Changes): string =>
    view.link("/turns", { ...groupFilters(row.group), billing: "free", ...changes });
  const columns: Column<Row>[] = [
    ...groupColumns(view),
    { header: "Free turns", numeric: true, cell: (row) => <CountLink turns={row.free.turns} href={turnsOf(row)} /> },
    {
      header: "Total",
      numeric: true,
      cell: (row) => (
        <QuietLink href={turnsOf(row)}>
          <Amount>{costText(row.free)}</Amount>
        </QuietLink>
      ),
    },
    { header: "Per turn", numeric: true, cell: (row) => <Amount>{perFreeTurnText(row)}</Amount> },
    {
      header: "Per turn, over time",
      wide: true,
      numeric: true,
      cell: ({ series = [] }) => (
        <Sparkline
          label="Cost per free turn over time"
          values={series.map((bucket) => bucket.cost_per_free_turn_usd)}
        />
      ),
    },
    {
      header: "Retries' share",
      numeric: true,
      cell: (row) => (
        <QuietLink href={row.free_retries.turns > 0 && turnsOf(row, { only: "retry" })}>
          {percent(retriesShare(row))}
        </QuietLink>
      ),
    },
  ];
  const listed = figures.rows.reduce((turns, row) => turns + row.free.turns, 0);
  return (
    <Card
      title={`Free turns by ${view.groupBy.join(" and ")}`}
      note="A retry adds to the cost of the turn that it repeats, not to the number of turns that share it."
    >
      <TimeChart
        label="Cost of free turns over time"
        axis={axis}
        unit="dollars"
        blind="nothing priced"
        series={stackOf(figures)}
        notes={figures.total.series?.map((bucket) => counted(bucket.free.turns, "free turn"))}
      />
      <Table
        label="Free turns by group"
        columns={columns}
        rows={figures.rows.filter((row) => row.free.turns > 0)}
        keyOf={groupKey}
      />
      <MoreRows view={view} more={listed < figures.total.free.turns} />
    </Card>
  );
}
