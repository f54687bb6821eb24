import { hash } from "node:crypto";
import type { Snapshot } from "@/lib/store/snapshot";
import { floorTo, HOUR, type Span } from "@/lib/time/units";
import type { Given } from "../facts";
import type { AllThresholds } from "../thresholds";
import { FORECAST_PAST } from "./forecast";
import { periodAround } from "./periods";

/**
 * How far a look at a week follows its budgets. Weeks without turns are not judged, so it goes on through them: a
 * forecast that falls back there must still end its warning.
 */
export function findHorizon({ days }: Snapshot, { to }: Span): number {
  const monthEnd = periodAround("month", to - 1).to;
  return Math.min(monthEnd, days.find(({ from }) => from >= to)?.from ?? monthEnd);
}

export function hasFreeBudget({ general, services }: AllThresholds): boolean {
  return [general, ...Object.values(services)].some(({ free_daily_budget_usd }) => free_daily_budget_usd);
}

/** What budgets rest on beyond the fingerprint of a week: themselves, the turns of their whole month, and the clock. */
export function fingerprintBudgets(snapshot: Snapshot, judged: Span, { budgets, thresholds, now }: Given): string {
  if (budgets.length === 0 && !hasFreeBudget(thresholds)) return "";
  const from = periodAround("month", judged.from).from - FORECAST_PAST;
  const horizon = findHorizon(snapshot, judged);
  const parts = [
    budgets,
    snapshot.days.filter((day) => day.from >= from && day.from < judged.from).map(({ fingerprint }) => fingerprint),
    [horizon, Math.min(horizon, floorTo(now, HOUR)), periodAround("month", judged.to - 1).to <= now],
  ];
  return hash("sha256", JSON.stringify(parts), "base64url");
}
