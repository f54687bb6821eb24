import { type SpendFigures, TOKEN_SUMS, type TokenSums } from "@/lib/queries/cost";
import { spendOf, tidy } from "@/lib/queries/priced";
import { type BillItem, listLines, sumUsd } from "./bill-items";
import type { Matcher } from "./matching";

export interface MonthFigures extends SpendFigures {
  /** What the providers say, for the UTC month. Null where they have said nothing. */
  billed_usd: number | null;
}

export interface TwoMonths extends MonthFigures {
  previous: MonthFigures;
}

export interface RowName {
  provider: string | null;
  /** Null for what a bill does not split by model. */
  model: string | null;
}

export interface StatementRow extends RowName, TwoMonths {
  /** Where the bill has one line for this row and another: the row that holds the amount. */
  billed_with: RowName | null;
}

const NONE = spendOf(0, 0, 0, 0);
const NO_SPEND: SpendFigures = {
  ...NONE,
  ...(Object.fromEntries(TOKEN_SUMS.map((name) => [name, 0])) as TokenSums),
  ...{ free: NONE, paid: NONE, refunded: NONE, unlabelled: NONE, free_retries: NONE },
  cost_per_free_turn_usd: null,
  cost_per_free_turn_partial: false,
  undiscounted_turns: 0,
};

/** The month before, then the month. */
type Series = readonly (SpendFigures & { start?: string })[];

export function readMonths(series: Series = []): TwoMonths {
  const read = ({ start: _start, ...figures }: Series[number] = NO_SPEND): MonthFigures => ({
    ...figures,
    billed_usd: null,
  });
  return { ...read(series[1]), previous: read(series[0]) };
}

export function makeRow(provider: string | null, model: string | null, series?: Series): StatementRow {
  return { provider, model, ...readMonths(series), billed_with: null };
}

/** Gives each line of a month's bills to its row, adds rows for lines that no turn matches, and returns the sum. */
export function placeBillItems(
  rows: StatementRow[],
  { byProvider, matcher }: { byProvider: ReadonlyMap<string, readonly BillItem[]>; matcher: Matcher },
  month: "current" | "previous",
): number | null {
  const figuresOf = (row: StatementRow): MonthFigures => (month === "current" ? row : row.previous);
  const keyOf = (provider = "", model = ""): string => JSON.stringify([provider, matcher.findModel(provider, model)]);
  const candidates = Map.groupBy(
    rows.toSorted((a, b) => figuresOf(b).turns - figuresOf(a).turns),
    ({ provider, model }) =>
      keyOf(matcher.findProvider({ provider: provider ?? "", model: model ?? "" }), model ?? undefined),
  );
  const lines = [...byProvider.values()].flatMap(listLines);

  for (const { provider, model, aliases, usd } of lines) {
    const alike = candidates.getOrInsert(keyOf(provider, model), []);
    const names = [model, ...aliases].map((name) => name.toLowerCase());
    const used = alike.filter((each) => figuresOf(each).turns > 0);
    const isNamed = (each: StatementRow): boolean => names.includes(each.model?.toLowerCase() ?? "");
    let row = used.find(isNamed) ?? used[0] ?? alike.find(isNamed);
    if (!row) {
      row = makeRow(provider, model || null);
      rows.push(row);
      alike.push(row);
    }
    figuresOf(row).billed_usd = tidy((figuresOf(row).billed_usd ?? 0) + usd);
  }
  if (month === "current") for (const alike of candidates.values()) pointToHolder(alike);
  return lines.length === 0 ? null : tidy(sumUsd(lines));
}

function pointToHolder(alike: readonly StatementRow[]): void {
  const holder = alike.find(({ billed_usd }) => billed_usd !== null);
  if (!holder) return;
  for (const row of alike) {
    if (row.billed_usd === null && row.turns > 0) row.billed_with = { provider: holder.provider, model: holder.model };
  }
}

/** Each provider's rows together, the costliest first. What a bill does not split by model ends its provider. */
export function sortRows(rows: readonly StatementRow[]): StatementRow[] {
  const size = (row: StatementRow): number => Math.max(row.cost_usd ?? 0, row.billed_usd ?? 0);
  const sum = (some: StatementRow[]): number =>
    Math.max(
      ...(["cost_usd", "billed_usd"] as const).map((field) => some.reduce((a, row) => a + (row[field] ?? 0), 0)),
    );
  const byName = (a: string | null = null, b: string | null = null): number => (a ?? "").localeCompare(b ?? "", "en");
  return [...Map.groupBy(rows, ({ provider }) => provider).values()]
    .sort((a, b) => sum(b) - sum(a) || byName(a[0]?.provider, b[0]?.provider))
    .flatMap((some) =>
      some.toSorted((a, b) => Number(!a.model) - Number(!b.model) || size(b) - size(a) || byName(a.model, b.model)),
    );
}
