import type { ReactNode } from "react";
import { SERIES_COLORS } from "@/components/charts/chart-parts";
import { TimeChart } from "@/components/charts/time-chart";
import { Amount } from "@/components/cost/amount";
import { freeCosts } from "@/components/cost/free-turns";
import { perFreeTurnText } from "@/components/cost/wording";
import { judgedAs, RateChart } from "@/components/truncation/rates";
import { cutTurns } from "@/components/truncation/verdict";
import { Badge } from "@/components/ui/badge";
import type { View } from "@/components/view/view";
import { STATUSES } from "@/components/windows/wording";
import { type SpendFigures, spend } from "@/lib/queries/cost";
import type { Selection } from "@/lib/queries/dataset";
import { truncation } from "@/lib/queries/truncation";
import { WINDOW_STATUSES, type WindowRow } from "@/lib/queries/windows/row";
import { windows } from "@/lib/queries/windows/windows";
import { CUT_OUTCOMES } from "@/lib/records/outcome";
import { count, counted, percent, UNKNOWN } from "@/lib/text/figures";
import { costText } from "@/lib/text/spend";
import { AuditCard } from "./audit-card";
import type { Outcomes } from "./call-rates";

const CHART = { bare: true, height: 110 };
const WHOLE = { groupBy: [], limit: 1 };

/** Empty where retention has taken some of it, since a part would make a false comparison. */
export function periodBefore({ span: { from, to }, selection }: View, keptFrom = 0): Selection {
  const start = 2 * from - to;
  return { from: start < keptFrom ? from : start, to: from, filters: selection.filters };
}

export async function readOutcomes(view: View, previous: Selection): Promise<Outcomes> {
  const [{ total }, { total: before }, axis] = await Promise.all([
    truncation(view.data, view.selection, { ...view.split, ...WHOLE }),
    truncation(view.data, previous, WHOLE),
    view.axis(),
  ]);
  return { total, before, axis };
}

export function truncationAudit(view: View, { total, before, axis }: Outcomes): ReactNode {
  return (
    <AuditCard
      title="Replies cut off"
      page={{ label: "Truncation", href: view.link("/truncation") }}
      value={percent(total.truncation_rate)}
      detail={
        total.judged === 0
          ? "Send stop_reason to see this"
          : `${count(cutTurns(total))} of ${counted(total.judged, "judged turn")}`
      }
      turnsHref={cutTurns(total) > 0 && view.link("/turns", judgedAs(...CUT_OUTCOMES))}
      change={{
        now: total.truncation_rate,
        before: before.truncation_rate,
        beforeText: percent(before.truncation_rate),
        turns: [total.turns, before.turns],
      }}
    >
      <RateChart total={total} axis={axis} {...CHART} />
    </AuditCard>
  );
}

function mismatchesIn(rows: readonly WindowRow[]): number | null {
  const compared = rows.filter(({ status }) => status !== "undeclared" && status !== "unobserved");
  return compared.length === 0 ? null : compared.filter(({ status }) => status === "mismatch").length;
}

export async function windowsAudit(view: View, previous: Selection): Promise<ReactNode> {
  const [rows, earlier] = await Promise.all([
    windows(view.data, view.selection, false),
    windows(view.data, previous, false),
  ]);
  const [now, before] = [mismatchesIn(rows), mismatchesIn(earlier)];
  const tally = WINDOW_STATUSES.map((status) => ({
    ...STATUSES[status],
    rows: rows.filter((row) => row.status === status).length,
  }));
  return (
    <AuditCard
      title="Window mismatches"
      page={{ label: "Windows", href: view.link("/windows") }}
      value={count(now)}
      detail={
        now === null
          ? "Send startup records and context_window to see this"
          : `among ${counted(rows.length, "route and model", "routes and models")}`
      }
      turnsHref={now !== null && view.link("/windows")}
      change={{ now, before, beforeText: count(before) }}
    >
      <ul className="space-y-1.5">
        {tally.map(
          ({ label, tone, rows }) =>
            rows > 0 && (
              <li key={label} className="flex items-center justify-between tabular-nums">
                <Badge tone={tone}>{label}</Badge>
                {count(rows)}
              </li>
            ),
        )}
      </ul>
    </AuditCard>
  );
}

function freeCostOf({ free, unlabelled, turns }: SpendFigures): number | null {
  return unlabelled.turns === turns ? null : free.cost_usd;
}

export async function costAudit(view: View, previous: Selection): Promise<ReactNode> {
  const [{ total }, { total: before }, axis] = await Promise.all([
    spend(view.data, view.selection, { ...view.split, ...WHOLE }),
    spend(view.data, previous, WHOLE),
    view.axis(),
  ]);
  const labelled = total.unlabelled.turns < total.turns;
  const each = total.cost_per_free_turn_usd === null ? "" : `, ${perFreeTurnText(total)} each`;
  const values = freeCosts(total).map((value) => (labelled ? value : null));
  return (
    <AuditCard
      title="Cost of free turns"
      page={{ label: "Cost", href: view.link("/cost") }}
      value={labelled ? <Amount>{costText(total.free)}</Amount> : UNKNOWN}
      detail={labelled ? `${counted(total.free.turns, "turn")}${each}` : "Send billing to see this"}
      turnsHref={total.free.turns > 0 && view.link("/turns", { billing: "free" })}
      change={{
        now: freeCostOf(total),
        before: freeCostOf(before),
        beforeText: costText(before.free),
        turns: [total.turns, before.turns],
      }}
    >
      <TimeChart
        label="Cost of free turns over time"
        axis={axis}
        unit="dollars"
        series={[{ label: "free turns", color: SERIES_COLORS[0] ?? "", values }]}
        {...CHART}
      />
    </AuditCard>
  );
}
