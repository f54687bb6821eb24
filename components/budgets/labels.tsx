import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import type { Tone } from "@/components/ui/tone";
import { hrefOf } from "@/components/view/address";
import type { BudgetState, BudgetStatus, UnknownCause } from "@/lib/budgets/status";
import { costText } from "@/lib/text/spend";

export const STATES: Record<BudgetState, { label: string; tone: Tone; color: string }> = {
  over: { label: "Over", tone: "critical", color: "var(--color-starved)" },
  at_risk: { label: "At risk", tone: "warning", color: "var(--color-warning-fill)" },
  unknown: { label: "Cannot tell", tone: "blind", color: "var(--color-series-rest)" },
  within: { label: "Within", tone: "good", color: "var(--color-series-1)" },
};

export const UNKNOWN_WORDS: Record<UnknownCause, string> = {
  no_turns: "no recent turn passes its filters",
  unpriced: "too many of its turns have no price",
  retention: "retention has removed the start of its period",
};

/** The forecast passes the budget, though not clearly enough for a finding. */
export function isClose({ state, forecast_usd, usd }: BudgetStatus): boolean {
  return state === "within" && (forecast_usd ?? 0) > usd;
}

export function StateBadge({ status }: { status: BudgetStatus }): ReactNode {
  const { label, tone } = isClose(status) ? { label: "Close", tone: "info" as const } : STATES[status.state];
  return <Badge tone={tone}>{label}</Badge>;
}

function markFloor({ spent, unknown_because }: BudgetStatus, cost_usd: number | null): string {
  const text = costText({ ...spent, cost_usd });
  return unknown_because === "retention" && text.startsWith("$") ? `at least ${text}` : text;
}

export function describeSpent(status: BudgetStatus): string {
  return markFloor(status, status.spent.cost_usd);
}

export function describeForecast(status: BudgetStatus): string | undefined {
  return status.forecast_usd === null ? undefined : markFloor(status, status.forecast_usd);
}

/** A page of the budget's turns in its current period. */
export function linkToTurns(path: string, { filters, from, to }: BudgetStatus): string {
  return hrefOf(path, new URLSearchParams(), { ...filters, from, to });
}

export function linkToFinding({ finding, from }: BudgetStatus): string | false {
  return finding !== null && hrefOf(`/findings/${finding}`, new URLSearchParams(), { from });
}
