import type { ReactNode } from "react";
import { REST_COLOR, type Series } from "@/components/charts/chart-parts";
import type { TimeAxis } from "@/components/charts/time-axis";
import { TimeChart } from "@/components/charts/time-chart";
import { Card } from "@/components/ui/card";
import { ChoiceLinks } from "@/components/ui/choice-links";
import { QuietLink } from "@/components/ui/link";
import { Stat, Stats } from "@/components/ui/stat";
import { type Column, Table } from "@/components/ui/table";
import type { Changes } from "@/components/view/address";
import { groupColumns, groupKey, MoreRows } from "@/components/view/group-columns";
import { latencyColumns } from "@/components/view/latency-columns";
import { groupFilters, type View } from "@/components/view/view";
import type { Breakdown } from "@/lib/queries/breakdown";
import { COST_SORTS, type CostFigures, type CostSort, type SpendFigures } from "@/lib/queries/cost";
import type { Latency } from "@/lib/queries/latency/latency";
import type { Spend } from "@/lib/queries/priced";
import { compact, counted } from "@/lib/text/figures";
import { costText, gapsText } from "@/lib/text/spend";
import { Amount } from "./amount";
import { CostDownload } from "./cost-download";

type Row = Breakdown<CostFigures & Latency>["rows"][number];

interface Part<Figures = SpendFigures> {
  label: string;
  of: (figures: Figures) => Spend;
  turns: Changes;
  color?: string;
}

const ALL: Part = { label: "All turns", of: (all) => all, turns: {} };
const BILLINGS: Required<Part>[] = [
  { label: "Free", of: ({ free }) => free, turns: { billing: "free" }, color: "var(--color-series-1)" },
  { label: "Paid", of: ({ paid }) => paid, turns: { billing: "paid" }, color: "var(--color-series-5)" },
  {
    label: "Refunded",
    of: ({ refunded }) => refunded,
    turns: { billing: "refunded" },
    color: "var(--color-warning-fill)",
  },
  { label: "Unlabelled", of: ({ unlabelled }) => unlabelled, turns: { billing: "" }, color: REST_COLOR },
];
const OWED: Part<CostFigures> = {
  label: "Paid but broken",
  of: ({ paid_broken }) => paid_broken,
  turns: { only: "owed" },
};

const SORT_LABELS: Record<CostSort, string> = { cost: "Cost", free_cost: "Free cost", turns: "Turns" };

export function BillingStats({ view, total }: { view: View; total: SpendFigures }): ReactNode {
  return (
    <Stats>
      {[ALL, ...BILLINGS].map(({ label, of, turns, color }) => (
        <Stat
          key={label}
          label={label}
          color={color}
          value={<Amount>{costText(of(total))}</Amount>}
          detail={counted(of(total).turns, "turn")}
          href={of(total).turns > 0 && view.link("/turns", turns)}
        />
      ))}
    </Stats>
  );
}

function stackByBilling(total: SpendFigures, series: readonly SpendFigures[]): Series[] {
  return BILLINGS.filter(({ of }) => of(total).turns > 0).map(({ label, color, of }) => ({
    label,
    color,
    values: series.map((bucket) => (bucket.turns === 0 || bucket.cost_usd === null ? null : of(bucket).cost_usd)),
  }));
}

function describeBucket(bucket: SpendFigures): string {
  const gaps = gapsText(bucket, "turn");
  return `In all: ${counted(bucket.turns, "turn")}, ${costText(bucket)}${gaps && ` (${gaps})`}`;
}

function partColumn(view: View, { label, of, turns }: Part<CostFigures>): Column<Row> {
  return {
    header: label,
    numeric: true,
    cell: (row) => {
      const spend = of(row);
      if (spend.turns === 0) return <span className="text-muted">none</span>;
      return (
        <>
          <QuietLink href={view.link("/turns", { ...groupFilters(row.group), ...turns })}>
            <Amount>{costText(spend)}</Amount>
          </QuietLink>
          <span className="block text-muted text-xs">{counted(spend.turns, "turn")}</span>
        </>
      );
    },
  };
}

const TOKENS: Column<Row> = {
  header: "Tokens",
  numeric: true,
  wide: true,
  cell: (row) => (
    <>
      {compact(row.input_tokens)} in
      <span className="block text-muted text-xs">{compact(row.output_tokens)} out</span>
    </>
  ),
};

interface BillingProps {
  view: View;
  /** In the order `sort`. */
  figures: Breakdown<CostFigures & Latency>;
  sort: CostSort;
  /** All turns, bucket by bucket. */
  series: readonly SpendFigures[];
  axis: TimeAxis;
}

export function Billing({ view, figures: { total, rows }, sort, series, axis }: BillingProps): ReactNode {
  const parts = [ALL, ...BILLINGS, OWED].filter(({ of }) => of(total).turns > 0);
  const sorts = COST_SORTS.map((each) => ({
    label: SORT_LABELS[each],
    href: view.here({ sort: each }),
    isChosen: each === sort,
  }));
  return (
    <Card title="All spend by billing" note="Each turn counts at its own cost_usd, or else at the prices in force.">
      <TimeChart
        label="All spend over time, by billing"
        axis={axis}
        unit="dollars"
        blind="nothing priced"
        series={stackByBilling(total, series)}
        notes={series.map(describeBucket)}
      />
      <div className="flex flex-wrap items-center gap-2 border-t pt-3">
        <h3 className="wrap-anywhere mr-auto font-medium">All turns by {view.groupBy.join(" and ")}</h3>
        <div className="flex flex-wrap items-center gap-2 print:hidden">
          <span className="text-muted max-sm:hidden">Sort by</span>
          <ChoiceLinks label="Sort by" choices={sorts} />
          <CostDownload view={view} of="all turns" changes={{ sort }} />
        </div>
      </div>
      <Table
        label="Cost by group"
        columns={[
          ...groupColumns(view),
          ...parts.map((part) => partColumn(view, part)),
          TOKENS,
          ...latencyColumns(view, total),
        ]}
        rows={rows}
        keyOf={groupKey}
      />
      <MoreRows view={view} more={rows.reduce((turns, row) => turns + row.turns, 0) < total.turns} />
    </Card>
  );
}
