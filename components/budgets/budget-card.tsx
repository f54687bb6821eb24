import type { ReactNode } from "react";
import { TimeChart } from "@/components/charts/time-chart";
import { Card } from "@/components/ui/card";
import { TextLink } from "@/components/ui/link";
import type { BudgetStatus } from "@/lib/budgets/status";
import { namePeriod, nameTurns } from "@/lib/findings/budgets/wording";
import { gapsText } from "@/lib/text/spend";
import { linkToTurns, STATES, StateBadge } from "./labels";

/** One budget's running total, with where it is heading. */
export function BudgetCard({ status }: { status: BudgetStatus }): ReactNode {
  const { series: points, usd, period, spent } = status;
  const edges = [...points.map(({ start }) => start), status.to].map(Date.parse);
  const when = namePeriod(period, { from: Date.parse(status.from), to: Date.parse(status.to) });
  // The current day or hour is drawn at what it has cost so far, where the two lines meet.
  const current = points.findLastIndex(({ spent_usd }) => spent_usd !== null);
  const forecast = points.map(({ spent_usd, forecast_usd }, at) =>
    at === current && at < points.length - 1 && forecast_usd !== null ? spent_usd : forecast_usd,
  );
  const series = [
    { label: "Budget", color: STATES.over.color, values: points.map(() => usd) },
    { label: "Forecast", color: "var(--color-muted)", values: forecast },
    { label: "Spent", color: STATES.within.color, values: points.map(({ spent_usd }) => spent_usd) },
  ].filter(({ values }) => values.some((value) => value !== null));
  const gaps = gapsText(spent, "turn");
  return (
    <Card
      id="chart"
      title={nameTurns(status.filters)}
      note={`The running total ${when}.${gaps && ` It is too low, with ${gaps}.`}`}
      actions={<StateBadge status={status} />}
    >
      <TimeChart
        label="Spend against the budget"
        axis={{ edges, tz: "UTC", markers: [] }}
        series={series}
        unit="dollars"
        lines
        zoom={false}
      />
      <p className="flex flex-wrap gap-x-5 gap-y-1.5">
        <TextLink href={linkToTurns("/cost", status)}>What it was spent on</TextLink>
        <TextLink href={linkToTurns("/turns", status)}>The turns</TextLink>
      </p>
    </Card>
  );
}
