import { z } from "zod";
import { amount, billing, cap, count, countOrList, milliseconds, name } from "./values";

// `ts`, `text`, `error` and `tags` are read apart, since they are rewritten rather than checked.
const origin = {
  id: name.optional(),
  service: name.optional(),
  env: name.optional(),
  instance: name.optional(),
  route: name.optional(),
  version: name.optional(),
  provider: name.optional(),
  model: name.optional(),
  session: name.optional(),
};

const turn = z.object({
  ...origin,
  user: name.optional(),
  trace_id: name.optional(),
  request_id: name.optional(),
  attempt: count.optional(),
  purpose: name.optional(),
  billing: billing.optional(),
  stop_reason: name.optional(),
  input_tokens: count.optional(),
  output_tokens: count.optional(),
  cache_read_tokens: count.optional(),
  cache_write_tokens: count.optional(),
  reasoning_tokens: count.optional(),
  max_output_tokens: cap.optional(),
  text_length: count.optional(),
  tool_calls: countOrList.optional(),
  context_window: count.optional(),
  declared_window: count.optional(),
  request_bytes: count.optional(),
  overhead_bytes: count.optional(),
  tools_offered: countOrList.optional(),
  rejected_tokens: count.optional(),
  duration_ms: milliseconds.optional(),
  cost_usd: amount.optional(),
  charged: amount.optional(),
});

const declaration = z.object({
  ...origin,
  context_window: count.optional(),
  max_output_tokens: cap.optional(),
  compact_at: count.optional(),
});

const context = z.object({ ...origin, context_tokens: count.optional(), context_window: count.optional() });
const compaction = z.object({ ...origin, tokens_before: count.optional(), tokens_after: count.optional() });
const marker = z.object({ ...origin, title: name.optional() });

export type TurnFields = z.output<typeof turn>;

export const SCHEMAS = {
  turn: z.compile(turn),
  context: z.compile(context),
  startup: declaration,
  config: declaration,
  compaction,
  marker,
};

/** Every checked field of every type, for values that are given before the type is known. */
export const ANY_FIELDS = z.object({
  ...turn.shape,
  ...declaration.shape,
  ...context.shape,
  ...compaction.shape,
  ...marker.shape,
});

/** The fields that hold numbers, and whether those can have a fraction. */
export const NUMBER_KINDS: Partial<Record<string, "whole" | "fraction">> = Object.fromEntries(
  Object.entries(ANY_FIELDS.shape)
    .filter(([, schema]) => typeof schema.safeParse("1").data === "number")
    .map(([field, schema]) => [field, schema.safeParse("1.5").success ? "fraction" : "whole"]),
);
