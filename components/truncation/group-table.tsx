import type { ReactNode } from "react";
import { Meter } from "@/components/charts/meter";
import { Sparkline } from "@/components/charts/sparkline";
import { outcomeColor } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { QuietLink } from "@/components/ui/link";
import { type Column, Table } from "@/components/ui/table";
import type { Changes } from "@/components/view/address";
import { CountLink } from "@/components/view/count-link";
import { groupColumns, groupKey, MoreRows } from "@/components/view/group-columns";
import { latencyColumns } from "@/components/view/latency-columns";
import { groupFilters, type View } from "@/components/view/view";
import type { Breakdown } from "@/lib/queries/breakdown";
import type { Latency } from "@/lib/queries/latency/latency";
import type { TruncationFigures } from "@/lib/queries/truncation";
import { CUT_OUTCOMES } from "@/lib/records/outcome";
import { count, percent, UNKNOWN } from "@/lib/text/figures";
import { FAULTS, judgedAs, rateOf } from "./rates";
import { cutTurns } from "./verdict";

type Figures = Breakdown<TruncationFigures & Latency>;
type Row = Figures["rows"][number];

export function GroupTable({ view, figures: { total, rows } }: { view: View; figures: Figures }): ReactNode {
  const highest = rows.reduce((most, row) => Math.max(most, row.truncation_rate ?? 0), 0.01);
  const turnsOf = (row: Row, changes: Changes): string =>
    view.link("/turns", { ...groupFilters(row.group), ...changes });
  const columns: Column<Row>[] = [
    ...groupColumns(view),
    {
      header: "Cut off",
      numeric: true,
      cell: (row) => (
        <span className="flex items-center justify-end gap-3 font-medium">
          <QuietLink href={cutTurns(row) > 0 && turnsOf(row, judgedAs(...CUT_OUTCOMES))}>
            {percent(row.truncation_rate)}
          </QuietLink>
          <Meter
            className="w-20 max-md:hidden"
            parts={FAULTS.slice(0, 2).map(({ fault }) => ({
              share: (rateOf(fault, row) ?? 0) / highest,
              color: outcomeColor(fault),
            }))}
          />
        </span>
      ),
    },
    {
      header: "Judged",
      numeric: true,
      cell: (row) => <CountLink turns={row.judged} href={turnsOf(row, { only: "judged" })} />,
    },
    ...FAULTS.map(({ fault, label }) => ({
      header: label,
      numeric: true,
      cell: (row: Row) =>
        rateOf(fault, row) === null ? (
          UNKNOWN
        ) : (
          <CountLink turns={row.judged_outcomes[fault]} href={turnsOf(row, judgedAs(fault))} />
        ),
    })),
    {
      header: "Trend",
      wide: true,
      numeric: true,
      cell: ({ series = [] }) => (
        <Sparkline
          label="Cut-off rate over time"
          color={outcomeColor("truncated")}
          values={series.map((bucket) => bucket.truncation_rate)}
        />
      ),
    },
    ...latencyColumns(view, total),
  ];
  const unjudged = total.turns - total.judged;
  return (
    <Card
      title={`By ${view.groupBy.join(" and ")}`}
      note={`Most broken turns first.${unjudged > 0 ? ` The rates leave out ${count(unjudged)} of ${count(total.turns)} turns: errors, cancels, probes, embeddings and those with no known stop reason.` : ""}`}
    >
      <Table label="Truncation by group" columns={columns} rows={rows} keyOf={groupKey} />
      <MoreRows view={view} more={rows.reduce((turns, row) => turns + row.turns, 0) < total.turns} />
    </Card>
  );
}
