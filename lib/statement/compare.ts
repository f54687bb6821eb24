import { share } from "@/lib/queries/breakdown";
import { type Spend, spendOf, tidy } from "@/lib/queries/priced";
import type { Filters } from "@/lib/records/dimensions";
import { DAY, iso, type Span } from "@/lib/time/units";
import { type BillItem, includes, sumUsd } from "./bill-items";
import type { Matcher, Names } from "./matching";

/** A bill and the logs part when they differ by more than both of these, which rounding does not reach. */
export const TOLERANCE = { share: 0.02, usd: 0.01 };

/** What one model's turns in one place cost on each UTC day of the month. */
export interface Logged extends Names {
  service: string;
  env: string;
  days: readonly Spend[];
}

export interface BillDay {
  /** 2026-11-02, in UTC. */
  day: string;
  /** Null on a day for which the provider gave no total. */
  billed_usd: number | null;
  byok_usd: number;
  requests: number | null;
  logged: Spend;
  /** What was billed beyond the logs, or if negative logged beyond the bill. Null where either is unknown. */
  difference_usd: number | null;
  parts: boolean;
}

/** One provider's bill beside the logs. */
export interface Bill {
  provider: string;
  billed_usd: number;
  byok_usd: number;
  /** Some of it was typed in, as against read from daily totals. */
  typed: boolean;
  /** The turns that the bill covers. */
  logged: Spend;
  /** The provider's other turns: those of days, models or services for which nothing was said. */
  uncovered: Spend;
  /** Null when no turn that it covers has a price. */
  explained_usd: number | null;
  explained_share: number | null;
  difference_usd: number | null;
  parts: boolean;
  /** Empty without daily totals. */
  days: BillDay[];
  /** Selects the turns that the days count. */
  filters: Filters;
}

export function addUp(spends: readonly (Spend | undefined)[]): Spend {
  const sum = (field: keyof Spend): number => spends.reduce((total, each) => total + (each?.[field] ?? 0), 0);
  return spendOf(sum("turns"), sum("cost_usd"), sum("unpriced_turns"), sum("partial_turns"));
}

/** Some items, and the turns that they are for. */
interface Comparison {
  billed: number;
  byok: number;
  logged: Spend;
}

const sumByok = (items: readonly BillItem[]): number => items.reduce((sum, { byok_usd }) => sum + byok_usd, 0);

/** Calls on the user's own key are in the logs' cost and on another bill, so they are no difference. */
function subtract({ billed, byok, logged }: Comparison): number | null {
  return logged.cost_usd === null ? null : Number((billed + byok - logged.cost_usd).toFixed(9)) + 0;
}

function isApart(comparison: Comparison): boolean {
  const gap = Math.abs(subtract(comparison) ?? 0);
  return gap > Math.max(TOLERANCE.usd, TOLERANCE.share * (comparison.billed + comparison.byok));
}

function explain({ billed, byok, logged }: Comparison): number {
  return Math.min(billed, Math.max(0, (logged.cost_usd ?? 0) - byok));
}

/** What the comparison of every provider shares. */
export interface Setting {
  /** The UTC month. */
  month: Span;
  matcher: Matcher;
  /** Whether an item's service has logs. One without only names where the table came from, and narrows nothing. */
  hasLogs(service: string): boolean;
}

export function compareBill(
  provider: string,
  items: readonly BillItem[],
  logs: readonly Logged[],
  { month, matcher, hasLogs }: Setting,
): Bill {
  const isInScope = ({ service, env }: BillItem, turns: Logged): boolean =>
    (service === "" || service === turns.service || !hasLogs(service)) && (env === "" || env === turns.env);
  const isFor = (amount: BillItem, turns: Logged): boolean =>
    isInScope(amount, turns) &&
    (amount.model === "" || matcher.findModel(provider, amount.model) === matcher.findModel(provider, turns.model));

  const totals = items.filter(({ day }) => day !== undefined);
  const allTyped = items.filter(({ day }) => day === undefined);
  const typed = allTyped.filter((amount) => !allTyped.some((other) => includes(other, amount)));
  const days = Array.from({ length: (month.to - month.from) / DAY }, (_, index) => month.from + index * DAY);
  const byDay = Map.groupBy(totals, ({ day }) => day);
  // A table lists every model that was used, so a day's totals are for all of the provider's turns in their scope.
  const coveredOn = (index: number, among: readonly Logged[]): Logged[] => {
    const scopes = Map.groupBy(byDay.get(days[index]) ?? [], ({ service, env }) => JSON.stringify([service, env]));
    return among.filter((turns) => scopes.values().some(([total]) => total && isInScope(total, turns)));
  };
  const compare = (some: readonly BillItem[], spends: (Spend | undefined)[]): Comparison => ({
    billed: sumUsd(some),
    byok: sumByok(some),
    logged: addUp(spends),
  });

  // Each turn is set against one thing only: the amount typed in for it, or else its day's totals.
  const byAmount = Map.groupBy(logs, (turns) => {
    const fitting = typed.filter((amount) => isFor(amount, turns));
    return fitting.find(({ model }) => model === turns.model.toLowerCase()) ?? fitting[0];
  });
  const untyped = byAmount.get(undefined) ?? [];
  const comparisons = [
    ...typed.map((amount) => ({
      billed: amount.usd,
      byok: sumByok(totals.filter((total) => includes(amount, total))),
      logged: addUp((byAmount.get(amount) ?? []).flatMap((turns) => turns.days)),
    })),
    ...days.map((day, index) =>
      compare(
        (byDay.get(day) ?? []).filter((total) => !typed.some((amount) => includes(amount, total))),
        coveredOn(index, untyped).map((turns) => turns.days[index]),
      ),
    ),
  ];
  const uncovered = days.flatMap((_, index) => {
    const covered = new Set(coveredOn(index, untyped));
    return untyped.filter((turns) => !covered.has(turns)).map((turns) => turns.days[index]);
  });

  const inTables = logs.filter((turns) => totals.some((total) => isInScope(total, turns)));
  const listed = days.flatMap((day, index): BillDay[] => {
    const some = byDay.get(day);
    const turnsThen = (some ? coveredOn(index, logs) : inTables).map((turns) => turns.days[index]);
    const comparison = compare(some ?? [], turnsThen);
    if (!some && comparison.logged.turns === 0) return [];
    const isCounted = some?.every(({ requests }) => requests !== null);
    return [
      {
        day: iso(day).slice(0, 10),
        billed_usd: some ? tidy(comparison.billed) : null,
        byok_usd: tidy(comparison.byok),
        requests: some && isCounted ? some.reduce((sum, { requests }) => sum + (requests ?? 0), 0) : null,
        logged: comparison.logged,
        difference_usd: some ? subtract(comparison) : null,
        parts: some !== undefined && isApart(comparison),
      },
    ];
  });

  const sum = (of: (comparison: Comparison) => number): number => tidy(comparisons.reduce((a, b) => a + of(b), 0));
  const whole = {
    billed: sum(({ billed }) => billed),
    byok: sum(({ byok }) => byok),
    logged: addUp(comparisons.map(({ logged }) => logged)),
  };
  // Day by day, so that too much on one day does not explain too little on another.
  const explained = whole.logged.cost_usd === null ? null : sum(explain);
  return {
    provider,
    billed_usd: whole.billed,
    byok_usd: whole.byok,
    typed: typed.length > 0,
    logged: whole.logged,
    uncovered: addUp(uncovered),
    explained_usd: explained,
    explained_share: explained === null ? null : share(explained, whole.billed),
    difference_usd: subtract(whole),
    parts: comparisons.some(isApart),
    days: listed,
    filters: selectTurns(totals.length > 0 ? inTables : logs.filter((turns) => !untyped.includes(turns))),
  };
}

function selectTurns(logs: readonly Logged[]): Filters {
  const fields = (["provider", "model", "service", "env"] as const).filter((field) => logs.some((each) => each[field]));
  return Object.fromEntries(fields.map((field) => [field, [...new Set(logs.map((each) => each[field]))].sort()]));
}
