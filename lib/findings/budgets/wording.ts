import { entriesOf, type Filters } from "@/lib/records/dimensions";
import type { BudgetFields, Period } from "@/lib/settings/budgets";
import { count, counted, dollars, listed } from "@/lib/text/figures";
import { monthName } from "@/lib/text/times";
import { iso, type Span } from "@/lib/time/units";

const MOST_NAMED = 3;

export const PERIOD_ADJECTIVES: Record<Period, string> = { day: "daily", month: "monthly" };

function nameValues(values: readonly string[], absent: string): string {
  const names = values.map((value) => value || absent);
  const rest = names.length - (MOST_NAMED - 1);
  return listed(rest > 1 ? [...names.slice(0, MOST_NAMED - 1), `${count(rest)} more`] : names);
}

/** "Free turns on chat in prod with model gpt-4o". It names no user, since it goes into alerts and the log of changes. */
export function nameTurns({ billing, service, env, user, ...others }: Filters): string {
  const conditions = entriesOf(others).map(([name, values]) => `${name} ${nameValues(values, "none")}`);
  const narrowings = [
    user && `of ${user.join() === "" ? "no user" : counted(user.length, "user")}`,
    service && `on ${nameValues(service, "no service")}`,
    env && `in ${nameValues(env, "no env")}`,
    conditions.length > 0 && `with ${conditions.join(", ")}`,
  ].filter(Boolean);
  const turns = billing ? `${nameValues(billing, "unlabelled")} turns` : narrowings.length > 0 ? "turns" : "all turns";
  return [turns.replace(/^./, (first) => first.toUpperCase()), ...narrowings].join(" ");
}

/** "on 2026-11-03 (UTC)" or "in November 2026 (UTC)" */
export function namePeriod(period: Period, { from }: Span): string {
  return `${period === "day" ? `on ${iso(from).slice(0, 10)}` : `in ${monthName(from, "UTC")}`} (UTC)`;
}

/** "$500.00 a month for free turns on chat" */
export function describeBudget({ filters, period, usd }: BudgetFields): string {
  return `${dollars(usd)} a ${period} for ${nameTurns(filters).replace(/^./, (first) => first.toLowerCase())}`;
}
