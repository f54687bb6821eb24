import { z } from "zod";
import { type OwnPrice, ownPriceSchema, priceKeySchema } from "@/lib/pricing/own-price";
import { BILLING_PARTS, COST_SORTS, type CostFigures, type SpendFigures, TOKEN_SUMS } from "@/lib/queries/cost";
import { LATENCY_FIGURES } from "@/lib/queries/latency/latency";
import type { TruncationFigures } from "@/lib/queries/truncation";
import { WINDOW_STATUSES, type WindowRow } from "@/lib/queries/windows/row";
import { SETTINGS } from "@/lib/records/declarations";
import { OUTCOMES } from "@/lib/records/outcome";
import { SERVICE_TIERS } from "@/lib/records/types";
import { each, flag, number, type Operations, text, time, whole } from "./operation";
import { READ_QUERY, readQueryWith } from "./read-query";

const latency = number.nullable().describe("Of answered calls, within 2%. Null when none of them gives the time.");

function breakdown(own: z.ZodObject): z.ZodType {
  const figures = own.extend(each(latency, ...LATENCY_FIGURES));
  const timed = figures.extend({ series: z.array(figures.extend({ start: time })).optional() });
  return z.object({ total: timed, rows: z.array(timed.extend({ group: z.record(text, text.nullable()) })) });
}

export const outcomes = z.object(each(whole, ...OUTCOMES));

const truncation = z.object({
  ...each(whole, "turns", "judged", "judged_with_text_length", "judged_refusals", "calls", "failed_calls"),
  outcomes,
  judged_outcomes: z.object(each(whole, "truncated", "starved", "empty", "suspect")),
  ...each(number.nullable(), "truncation_rate", "empty_rate", "suspect_rate", "error_rate", "refusal_rate"),
}) satisfies z.ZodType<TruncationFigures>;

export const spend = z.object({
  ...each(whole, "turns", "unpriced_turns", "partial_turns"),
  cost_usd: number.nullable().describe("0 with no turns, and null when none is priced."),
});

export const spendFigures = spend.extend({
  ...each(whole.nullable().describe("Null when no turn gives its input, or its output."), ...TOKEN_SUMS),
  ...each(spend, ...BILLING_PARTS, "free_retries"),
  cost_per_free_turn_usd: number.nullable(),
  cost_per_free_turn_partial: flag.describe("The cost per free turn is a lower bound."),
  undiscounted_turns: whole.describe("Batch and flex turns that are counted at the standard rates."),
}) satisfies z.ZodType<SpendFigures>;

const cost = spendFigures.extend({
  paid_broken: spend
    .extend({ users: whole.nullable(), charged: number.nullable(), with_charge: whole })
    .describe("The actions that are owed a refund, each counted once."),
}) satisfies z.ZodType<CostFigures>;

const declaration = z.object({
  ts: time,
  type: z.enum(["startup", "config"]),
  ...each(text.nullable(), "service", "env", "instance", "route", "version", "provider", "model"),
  ...each(whole.nullable(), ...SETTINGS),
});

const windowRow = z.object({
  service: text,
  ...each(text.nullable(), "env", "route", "provider", "model"),
  instance: text.nullish().describe("Only with group_by=instance."),
  status: z.enum(WINDOW_STATUSES),
  restart_pending: flag,
  ...each(whole, "instances", "mismatched_instances", "turns", "mismatched_turns"),
  ...each(
    whole.nullable(),
    "declared",
    "runtime",
    "largest_accepted",
    "smallest_rejected",
    "peak_context",
    "compact_at",
  ),
  ...each(time.nullable(), "first_mismatch", "last_mismatch"),
  cap: z.object({
    ...each(whole.nullable(), "declared", "lowest_sent", "highest_sent", "longest_output"),
    ...each(whole, "turns_with", "turns_without", "cut_turns"),
  }),
  evidence: z.object({
    startup: declaration.nullable(),
    turn: z.object({ ts: time, instance: text.nullable() }),
    ...each(whole.nullable(), "mismatched_runtime", "mismatched_declared"),
    mismatched_runtimes: z.array(whole),
    periods: z.array(
      z.object({
        from: time,
        to: time,
        ...each(whole.nullable(), "declared", "runtime"),
        mismatched: z.boolean(),
        turns: whole,
      }),
    ),
    starts: z.array(z.object({ ts: time, version: text.nullable() })),
    mismatched_instances: z.array(text),
    pending: z.array(z.object({ instance: text.nullable(), config: declaration, startup: declaration })),
  }),
}) satisfies z.ZodType<WindowRow>;

const priceKey = z.object({ model: text, from: z.iso.date() });
const tokenRates = z.object({
  ...each(number, "input", "output"),
  ...each(number.nullable(), "cache_read", "cache_write", "cache_write_1h"),
});
const price = priceKey.extend({
  ...tokenRates.shape,
  tiers: z.partialRecord(z.enum(SERVICE_TIERS), tokenRates),
  extra_usage: z.record(text, number),
}) satisfies z.ZodType<OwnPrice>;

export const AUDIT_OPERATIONS: Operations = {
  "GET /api/v1/truncation": {
    summary: "Outcomes and their rates",
    needs: "read_service",
    query: READ_QUERY,
    answer: breakdown(truncation),
  },
  "GET /api/v1/cost": {
    summary: "What turns cost, by billing",
    needs: "read_service",
    query: readQueryWith({
      sort: z.enum(COST_SORTS).describe("The order of the rows, and so which the limit keeps; turns by default."),
      format: z.enum(["json", "csv"]).describe("A CSV has every row, unless a limit is given."),
    }),
    answer: { "application/json": breakdown(cost), "text/csv": text },
  },
  "GET /api/v1/refunds.csv": {
    summary: "The actions that are owed a refund, each as the billing record that says it was made",
    needs: "read_service",
    query: READ_QUERY,
    answer: { "text/csv": text },
  },
  "GET /api/v1/windows": {
    summary: "Declared windows against those used",
    needs: "read_service",
    query: READ_QUERY,
    answer: z.object({ rows: z.array(windowRow), total_rows: whole }),
  },
  "GET /api/v1/prices": {
    summary: "List your own prices",
    needs: "read",
    answer: z.object({ prices: z.array(price) }),
  },
  "PUT /api/v1/prices": {
    summary: "Set a price, in dollars per million tokens and per thousand of anything else",
    needs: "admin",
    body: ownPriceSchema,
    answer: price,
  },
  "DELETE /api/v1/prices": { summary: "Remove a price", needs: "admin", query: priceKeySchema, answer: priceKey },
};
