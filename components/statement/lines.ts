import type { Changes } from "@/components/view/address";
import { BILLING_PARTS, TOKEN_SUMS, type TokenSums } from "@/lib/queries/cost";
import type { Spend } from "@/lib/queries/priced";
import { addUp } from "@/lib/statement/compare";
import type { RowName, StatementRow, TwoMonths } from "@/lib/statement/rows";

type BillingPart = (typeof BILLING_PARTS)[number];

/** A line of the statement's tables. */
export interface Line extends Spend, TokenSums, Record<BillingPart, Spend> {
  level: "provider" | "model" | "total";
  name: string | null;
  /** Selects its turns. */
  filters: Changes;
  previous: Spend;
  billed_usd: number | null;
  billed_with?: RowName | null;
}

function sumKnown(values: readonly (number | null)[]): number | null {
  return values.every((value) => value === null) ? null : values.reduce<number>((sum, value) => sum + (value ?? 0), 0);
}

function sumProvider(provider: string | null, rows: readonly StatementRow[]): Line {
  const used = rows.filter(({ turns }) => turns > 0);
  const tokens = TOKEN_SUMS.map((name) => [name, sumKnown(used.map((row) => row[name]))]);
  const parts = BILLING_PARTS.map((part) => [part, addUp(rows.map((row) => row[part]))]);
  return {
    ...addUp(rows),
    ...(Object.fromEntries([...tokens, ...parts]) as TokenSums & Record<BillingPart, Spend>),
    level: "provider",
    name: provider,
    filters: { provider: provider ?? "" },
    previous: addUp(rows.map(({ previous }) => previous)),
    billed_usd: sumKnown(rows.map(({ billed_usd }) => billed_usd)),
  };
}

/** Each provider with its models under it, and the total. */
export function listLines(rows: readonly StatementRow[], total: TwoMonths): Line[] {
  const lines = [...Map.groupBy(rows, ({ provider }) => provider)].flatMap(([provider, own]): Line[] => {
    // A bill that names no model is all on its provider's line.
    const isSplit = own.some(({ model, billed_usd }) => model !== null && billed_usd !== null);
    const models = own.filter(({ model, billed_usd }) => model !== null || (isSplit && billed_usd !== null));
    return [
      sumProvider(provider, own),
      ...models.map((row): Line => {
        const filters = { provider: provider ?? "", model: row.model ?? "" };
        return { ...row, level: "model", name: row.model, filters };
      }),
    ];
  });
  return [...lines, { ...total, level: "total", name: "Total", filters: {} }];
}
