import type { SpendCell } from "@/lib/queries/budget-spend";
import { type Spend, spendOf, tidy } from "@/lib/queries/priced";
import { HOUR, type Span } from "@/lib/time/units";
import { sum, sumOf } from "../rates";
import { FORECAST_PAST, forecastFrom } from "./forecast";

/** One budget in one day or month. */
export interface Account {
  usd: number;
  period: Span;
  /** By the hour, oldest first. They take in `FORECAST_PAST` before the period. */
  cells: readonly SpendCell[];
}

/** A stretch of whole hours in which a budget was clearly going to be passed, or had been. */
export interface Breach {
  from: number;
  /** Null while it lasts. Only the period's end closes one in which the budget was passed. */
  to: number | null;
  /** The start of the hour in which spend passed the budget, if it did. */
  passedIn: number | null;
  /** The latest and the highest forecast that passed it. */
  forecast: number;
  highestForecast: number;
}

const OPENING = FORECAST_PAST / HOUR;

/** The dollars of each hour, with the period's first at `OPENING`. */
function listHours({ period, cells }: Account): number[] {
  const hours: number[] = new Array(OPENING + (period.to - period.from) / HOUR).fill(0);
  for (const { start, dollars } of cells) {
    const hour = OPENING + (start - period.from) / HOUR;
    if (hour >= 0 && hour < hours.length) hours[hour] = dollars;
  }
  return hours;
}

function sumAhead(costOf: (ahead: number) => number, hours: number): number {
  let total = 0;
  for (let ahead = 1; ahead <= hours; ahead++) total += costOf(ahead);
  return total;
}

export function cellsDuring<Cell extends SpendCell>(cells: readonly Cell[], { from, to }: Span): Cell[] {
  return cells.filter(({ start }) => start >= from && start < to);
}

export function addUpSpend(cells: readonly SpendCell[]): Spend {
  const total = (name: "turns" | "dollars" | "unpriced" | "partial"): number => sumOf(cells, (cell) => cell[name]);
  return spendOf(total("turns"), total("dollars"), total("unpriced"), total("partial"));
}

/** What each hour of the period has cost or is expected to. Undefined while there is no forecast. */
export function projectHours(account: Account, now: number): number[] | undefined {
  const hours = listHours(account);
  const current = OPENING + Math.floor((now - account.period.from) / HOUR);
  const forecast = forecastFrom(hours, current);
  if (!forecast) return undefined;
  return hours
    .map((usd, hour) => (hour < current ? usd : Math.max(usd, forecast.expected(hour - current))))
    .slice(OPENING);
}

/**
 * Goes through the period hour by hour, up to `until`. Each hour is judged on what was known by its end, so a later
 * look finds the same breaches. One opens when even the low forecast passes the budget, and closes only when the
 * likely one no longer does, which keeps it from flapping.
 */
export function findBreaches(account: Account, until: number, now: number): Breach[] {
  const { usd: budget, period } = account;
  const hours = listHours(account);
  const dearest = Math.max(...hours);
  const breaches: Breach[] = [];
  let open: Breach | undefined;
  const begin = (from: number): Breach => {
    const breach = { from, to: null, passedIn: null, forecast: 0, highestForecast: 0 };
    breaches.push(breach);
    return breach;
  };

  for (let hour = OPENING, spent = 0; hour < hours.length; hour++) {
    const [start, usd, left] = [period.from + (hour - OPENING) * HOUR, hours[hour] ?? 0, hours.length - hour - 1];
    if (start >= until) break;
    spent += usd;
    if (tidy(spent) > budget) {
      open ??= begin(start);
      open.passedIn = start;
      break;
    }
    // No forecast expects over twice the dearest hour, so most hours of most budgets need none.
    const couldOpen = usd > 0 && spent + 2 * dearest * left > budget;
    if (start > now || !(open || couldOpen)) continue;
    const forecast = forecastFrom(hours, hour);
    if (!open && forecast && tidy(spent + sumAhead(forecast.atLeast, left)) > budget) open = begin(start);
    if (!open) continue;

    const isOver = start + HOUR <= now;
    const expected = isOver
      ? tidy(spent + (forecast ? sumAhead(forecast.expected, left) : 0))
      : tidy(sum(projectHours(account, now) ?? []));
    if (expected > budget) {
      open.forecast = expected;
      open.highestForecast = Math.max(open.highestForecast, expected);
    } else if (isOver) {
      open.to = start + HOUR;
      open = undefined;
    }
  }
  if (open && period.to <= now) open.to = period.to;
  return breaches;
}
