import { z } from "zod";
import { checksOf } from "./field-kinds";
import { BILLING_FIELDS, EVENT_FIELDS, ORIGIN_FIELDS, TOTAL_FIELDS, TURN_FIELDS } from "./field-table";

// `ts`, `text`, `error` and `tags` are read apart, since they are rewritten rather than checked.
const origin = checksOf(ORIGIN_FIELDS);
const turn = checksOf(TURN_FIELDS);
const event = checksOf(EVENT_FIELDS);
const billing = checksOf(BILLING_FIELDS);
const total = checksOf(TOTAL_FIELDS);

const { context_tokens, context_window, rejected_tokens } = turn;
const { max_output_tokens, compact_at, tokens_before, tokens_after, title } = event;
const declaration = z.object({ ...origin, context_window, max_output_tokens, compact_at });

export const SCHEMAS = {
  turn: z.compile(z.object(turn)),
  context: z.compile(z.object({ ...origin, context_tokens, context_window, rejected_tokens })),
  startup: declaration,
  config: declaration,
  compaction: z.object({ ...origin, tokens_before, tokens_after }),
  marker: z.object({ ...origin, title }),
  billing: z.compile(z.object(billing)),
  daily_total: z.object(total),
};

export type CheckedTurn = z.output<typeof SCHEMAS.turn>;

/** Every checked field of every type, for values that are given before the type is known. */
export const ANY_FIELDS = z.object({ ...turn, ...event, ...billing, requests: total.requests });

/** The fields that hold numbers, and whether those can have a fraction. */
export const NUMBER_KINDS: Partial<Record<string, "whole" | "fraction">> = Object.fromEntries(
  Object.entries(ANY_FIELDS.shape)
    .filter(([, schema]) => typeof schema.safeParse("1").data === "number")
    .map(([field, schema]) => [field, schema.safeParse("1.5").success ? "fraction" : "whole"]),
);
