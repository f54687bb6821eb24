import { z } from "zod";
import { amountKeySchema, amountSchema, totalsKeySchema } from "@/lib/statement/amounts";
import type { Bill, BillDay } from "@/lib/statement/compare";
import type { StatementRow } from "@/lib/statement/rows";
import { spend, spendFigures } from "./audits";
import { each, filters, flag, number, type Operations, text, time, whole } from "./operation";
import { readQueryWith } from "./read-query";

const figures = spendFigures.extend({
  billed_usd: number.nullable().describe("What the providers say, for the UTC month. Null where they said nothing."),
});
const twoMonths = figures.extend({ previous: figures });
const rowName = z.object(each(text.nullable(), "provider", "model"));

const row = twoMonths.extend({
  ...rowName.shape,
  billed_with: rowName.nullable().describe("The row that holds the amount, where the bill has one line for both."),
}) satisfies z.ZodType<StatementRow>;

const comparison = {
  byok_usd: number.describe("What calls on your own key cost at an upstream. It is logged, and billed elsewhere."),
  logged: spend,
  difference_usd: number.nullable().describe("billed_usd and byok_usd, less what was logged."),
  parts: flag.describe("The bill and the logs differ by more than rounding."),
};

const day = z.object({
  ...comparison,
  day: z.iso.date(),
  billed_usd: number.nullable(),
  requests: whole.nullable(),
}) satisfies z.ZodType<BillDay>;

const bill = z.object({
  ...comparison,
  provider: text,
  billed_usd: number,
  typed: flag.describe("Some of it was typed in."),
  uncovered: spend.describe("The provider's turns on days, or of models or services, that the bill says nothing of."),
  ...each(number.nullable(), "explained_usd", "explained_share"),
  days: z.array(day),
  filters,
}) satisfies z.ZodType<Bill>;

const statement = z.object({
  ...each(text, "month", "tz"),
  ...each(time, "from", "to"),
  total: twoMonths,
  rows: z.array(row),
  bills: z.array(bill),
  bills_cut_by: z.array(text).describe("Filters that choose only part of what an amount is for, which is left out."),
});

const amountKey = z.object(each(text, "month", "provider", "model", "service"));
const amount = amountKey.extend({ usd: number });

export const STATEMENT_OPERATIONS: Operations = {
  "GET /api/v1/statement": {
    summary: "A month's spend by provider and model, beside the month before and the providers' bills",
    needs: "read_service",
    query: readQueryWith({
      month: text.describe("Such as 2026-11. By default, this month."),
      tz: text.describe("The zone in which the month begins and ends. Bills are always compared by UTC days."),
      format: z.enum(["json", "csv"]),
    }).omit({ from: true, to: true, group_by: true, interval: true, limit: true }),
    answer: { "application/json": statement, "text/csv": text },
  },
  "GET /api/v1/statement/amounts": {
    summary: "List the amounts that were typed in",
    needs: "read",
    answer: z.object({ amounts: z.array(amount) }),
  },
  "PUT /api/v1/statement/amounts": {
    summary: "Set what a provider billed for a month",
    needs: "admin",
    body: amountSchema,
    answer: amount,
  },
  "DELETE /api/v1/statement/amounts": {
    summary: "Remove such an amount",
    needs: "admin",
    query: amountKeySchema,
    answer: amountKey,
  },
  "DELETE /api/v1/statement/totals": {
    summary: "Remove a provider's daily totals of one month",
    needs: "admin",
    query: totalsKeySchema,
    answer: z.object({ removed: whole }),
  },
};
