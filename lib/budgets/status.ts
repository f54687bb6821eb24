import { keptFrom } from "@/lib/data/retention";
import { FORECAST_PAST } from "@/lib/findings/budgets/forecast";
import { type Account, addUpSpend, cellsDuring, findBreaches, projectHours } from "@/lib/findings/budgets/judge";
import { periodAround } from "@/lib/findings/budgets/periods";
import { splitFilters } from "@/lib/findings/budgets/scope";
import { findingIdFor } from "@/lib/findings/episodes/episode";
import { sum, sumOf } from "@/lib/findings/rates";
import { type AllThresholds, readThresholds, thresholdsFor } from "@/lib/findings/thresholds";
import { readSpendCells } from "@/lib/queries/budget-spend";
import type { Dataset } from "@/lib/queries/dataset";
import { multiples } from "@/lib/queries/findings/timeline";
import { type Spend, tidy } from "@/lib/queries/priced";
import type { Budget } from "@/lib/settings/budgets";
import type { Settings } from "@/lib/settings/settings";
import { DAY, HOUR, iso } from "@/lib/time/units";

/** Worst first. */
export const BUDGET_STATES = ["over", "at_risk", "unknown", "within"] as const;
export type BudgetState = (typeof BUDGET_STATES)[number];

export const UNKNOWN_CAUSES = ["no_turns", "unpriced", "retention"] as const;
export type UnknownCause = (typeof UNKNOWN_CAUSES)[number];

/** The running totals by the end of a day or an hour. */
export interface BudgetPoint {
  start: string;
  /** Null for time that has not begun, or where no turn is priced. */
  spent_usd: number | null;
  /** Null for time that is over, or with no forecast. */
  forecast_usd: number | null;
}

/** A budget in its current day or month. */
export interface BudgetStatus extends Budget {
  from: string;
  to: string;
  state: BudgetState;
  /** Why `spent` cannot show that the budget holds. */
  unknown_because: UnknownCause | null;
  spent: Spend;
  /** For the whole period. Null while there is too little to go by. */
  forecast_usd: number | null;
  /** The id of its finding, while it is over or at risk. */
  finding: string | null;
  series: BudgetPoint[];
}

interface Circumstances {
  data: Dataset;
  thresholds: AllThresholds;
  /** Retention has removed the turns before this. */
  kept: number;
  now: number;
}

/** Unpriced turns hide the answer if they are many, or would pass the budget at what the others cost. */
function findUnknownCause(
  { usd, period, cells }: Account,
  { spent, forecast_usd }: Pick<BudgetStatus, "spent" | "forecast_usd">,
  { kept, blindShare }: { kept: number; blindShare: number },
): UnknownCause | null {
  if (kept > period.from) return "retention";
  // A day's first turn may still be to come, if there were some before.
  if (cells.length === 0) return "no_turns";
  if (spent.cost_usd === null) return "unpriced";
  const counted = spent.turns > 0 ? cellsDuring(cells, period) : cells;
  const unpriced = sumOf(counted, (cell) => cell.answered_unpriced);
  if (unpriced === 0) return null;
  const share = unpriced / sumOf(counted, (cell) => cell.answered);
  return share >= blindShare || (forecast_usd ?? spent.cost_usd) / (1 - share) > usd ? "unpriced" : null;
}

function listPoints({ period, cells }: Account, projected: number[] | undefined, now: number): BudgetPoint[] {
  const step = period.to - period.from > DAY ? DAY : HOUR;
  return multiples(step, period).map((start) => {
    const to = start + step;
    return {
      start: iso(start),
      spent_usd: start <= now ? addUpSpend(cellsDuring(cells, { from: period.from, to })).cost_usd : null,
      forecast_usd: projected && to > now ? tidy(sum(projected, 0, (to - period.from) / HOUR - 1)) : null,
    };
  });
}

async function readStatus(budget: Budget, { data, thresholds, kept, now }: Circumstances): Promise<BudgetStatus> {
  const { id, filters, usd } = budget;
  const { where } = splitFilters(filters);
  const period = periodAround(budget.period, now);
  const spans = [{ from: period.from - FORECAST_PAST, to: period.to }];
  const account = { usd, period, cells: await readSpendCells(data, { filters, step: HOUR, spans, by: "nothing" }) };
  const spent = addUpSpend(cellsDuring(account.cells, period));
  const projected = spent.cost_usd === null ? undefined : projectHours(account, now);
  const figures = { spent, forecast_usd: projected ? tidy(sum(projected)) : null };
  const breach = findBreaches(account, period.to, now).find(({ to }) => to === null);
  const blindShare = thresholdsFor(thresholds, where.service).blind_share;
  const cause = findUnknownCause(account, figures, { kept, blindShare });
  const alarm = breach && (breach.passedIn === null ? "at_risk" : "over");
  return {
    ...budget,
    from: iso(period.from),
    to: iso(period.to),
    state: alarm ?? (cause ? "unknown" : "within"),
    // Only a gap in the records still matters once the budget is known not to hold.
    unknown_because: alarm && cause !== "retention" ? null : cause,
    ...figures,
    finding: breach ? findingIdFor({ kind: "budget", variant: id, where }) : null,
    series: listPoints(account, projected, now),
  };
}

/** How each stands now. The detector judges by the same code, so the two agree. */
export async function readStatuses(
  settings: Settings,
  data: Dataset,
  budgets: readonly Budget[],
  now: number,
): Promise<BudgetStatus[]> {
  const [thresholds, kept = 0] = await Promise.all([readThresholds(settings), keptFrom(settings, now)]);
  // One at a time, which leaves the engine's other sessions to other readers.
  return Array.fromAsync(budgets, (budget) => readStatus(budget, { data, thresholds, kept, now }));
}
