import { z } from "zod";
import {
  AMOUNT,
  COUNT,
  type FieldDefinition,
  FLAG,
  LABEL,
  MILLISECONDS,
  type NamesWith,
  SETTING,
  TEXT,
} from "./field-kinds";
import { OUTCOMES } from "./outcome";
import { BILLINGS, SERVICE_TIERS } from "./types";
import { billing, cap, countOrList, namedCounts, serviceTier } from "./values";

// Every stored field is declared here, once. Its type, check, column and place in the API and exports all follow.

const IDENTITY = {
  /** In epoch milliseconds. */
  ts: {
    storage: "time",
    value: z.number(),
    always: true,
    spellings: ["ts", "timestamp", "time", "@timestamp", "date"],
  },
  id: { ...TEXT, always: true },
} as const;

const PLACE = {
  env: LABEL,
  service: { ...LABEL, always: true },
  instance: LABEL,
  route: LABEL,
  version: LABEL,
  provider: LABEL,
  model: LABEL,
  session: { ...TEXT, spellings: ["session", "session_id"] },
} as const;

const LIMITS = {
  max_output_tokens: {
    ...SETTING,
    check: cap,
    spellings: ["max_output_tokens", "max_tokens", "max_completion_tokens"],
  },
  context_window: { ...SETTING, spellings: ["context_window", "window", "context_limit"] },
} as const;

/** On a row that format 1 stored under a made-up id: the id of the resent line that was matched to it. */
const MATCHED_ID = { storage: "text", value: z.string(), hidden: true } as const;

/** What every record has. */
export const ORIGIN_FIELDS = { ...IDENTITY, ...PLACE } as const;

/** Of turns and context readings, in the order in which they are listed and exported. */
export const TURN_FIELDS = {
  ...IDENTITY,
  type: { storage: "label", value: z.enum(["turn", "context"]), always: true },
  ...PLACE,
  user: { ...TEXT, spellings: ["user", "user_id"] },
  trace_id: TEXT,
  request_id: TEXT,
  attempt: { ...COUNT, storage: "whole", always: true },
  purpose: LABEL,
  billing: { storage: "label", value: z.enum(BILLINGS), check: billing },
  outcome: { storage: "label", value: z.enum(OUTCOMES), always: true },
  judged: { ...FLAG, always: true },
  stop_reason: { ...LABEL, spellings: ["finish_reason", "stop_reason"] },
  error: { storage: "text", value: z.string() },
  input_tokens: { ...COUNT, spellings: ["input_tokens", "prompt_tokens"] },
  cache_read_tokens: COUNT,
  cache_write_tokens: COUNT,
  output_tokens: { ...COUNT, spellings: ["output_tokens", "completion_tokens"] },
  reasoning_tokens: COUNT,
  max_output_tokens: LIMITS.max_output_tokens,
  text_length: { ...COUNT, spellings: ["text_length", "text_len", "text_chars"] },
  tool_calls: { ...COUNT, check: countOrList },
  context_window: LIMITS.context_window,
  declared_window: SETTING,
  request_bytes: COUNT,
  overhead_bytes: SETTING,
  tools_offered: { ...SETTING, check: countOrList },
  duration_ms: MILLISECONDS,
  charged: AMOUNT,
  tags: { storage: "tags", value: z.array(z.tuple([z.string(), z.string()]).readonly()).readonly() },
  cost_usd: AMOUNT,
  /** Absent on the standard tier. */
  service_tier: { storage: "label", value: z.enum(SERVICE_TIERS), check: serviceTier },
  /** The part of `cache_write_tokens` that is kept for an hour. */
  cache_write_1h_tokens: COUNT,
  ttft_ms: MILLISECONDS,
  /** The largest single prompt, where `input_tokens` sums several passes. */
  context_tokens: COUNT,
  /** Counts of what has a price of its own, such as `web_searches` or `input_audio_tokens`. */
  extra_usage: { storage: "counts", value: z.record(z.string(), z.int()), check: namedCounts },
  /** The input size that the upstream refused or silently clipped. */
  rejected_tokens: COUNT,
  /** The upstream turned the request down, so no model ran. */
  rejected: { ...FLAG, hidden: true },
  /** Which lines were merged into it, for a call that is written as several. */
  pieces: { storage: "text", value: z.string(), hidden: true },
  matched_id: MATCHED_ID,
  /** Its `billing` is its user's plan, since it came with none. */
  by_plan: { ...FLAG, hidden: true },
  /** As JSON, what it came with in the fields that its action's billing records have replaced. */
  as_sent: { storage: "text", value: z.string(), hidden: true },
} as const satisfies Record<string, FieldDefinition>;

/** Of what happens around the turns. */
export const EVENT_FIELDS = {
  ...ORIGIN_FIELDS,
  type: { storage: "label", value: z.enum(["startup", "config", "compaction", "marker"]), always: true },
  ...LIMITS,
  compact_at: SETTING,
  tokens_before: COUNT,
  tokens_after: COUNT,
  title: TEXT,
  matched_id: MATCHED_ID,
} as const satisfies Record<string, FieldDefinition>;

/** Of what a provider says that one UTC day cost. */
export const TOTAL_FIELDS = {
  ...IDENTITY,
  type: { storage: "label", value: z.literal("daily_total"), always: true },
  env: PLACE.env,
  service: PLACE.service,
  provider: { ...PLACE.provider, always: true },
  model: PLACE.model,
  cost_usd: { ...AMOUNT, always: true },
  requests: COUNT,
  /** The provider's other name for the model, under which turns may have been logged. */
  model_alias: { storage: "label", value: z.string() },
  /** What calls on the user's own key cost at an upstream. It is in the turns' cost, and not in this bill. */
  byok_usd: { storage: "amount", value: z.number() },
  /** A digest of the columns by which its table splits a model's day. */
  layout: { storage: "label", value: z.string(), hidden: true },
} as const satisfies Record<string, FieldDefinition>;

/** Of what a billing system says about an action, or about a user's plan. */
export const BILLING_FIELDS = {
  ...IDENTITY,
  type: { storage: "label", value: z.literal("billing"), always: true },
  env: PLACE.env,
  service: PLACE.service,
  user: TURN_FIELDS.user,
  request_id: TURN_FIELDS.request_id,
  turn_id: TEXT,
  billing: TURN_FIELDS.billing,
  charged: TURN_FIELDS.charged,
  /** Tells apart the records for one action and time. */
  kind: { storage: "text", value: z.string(), always: true, hidden: true },
  /** The stored turns show it. */
  applied: { ...FLAG, hidden: true },
  /** The time of a turn that it matched, one with a user if there is any. Absent if it matched none. */
  matched_ts: { storage: "amount", value: z.number(), hidden: true },
  /** As JSON, the `request_id` of each action that it found by `turn_id`. */
  matched_requests: { storage: "text", value: z.string(), hidden: true },
} as const satisfies Record<string, FieldDefinition>;

export type ShownField = Exclude<keyof typeof TURN_FIELDS, NamesWith<typeof TURN_FIELDS, { hidden: true }>>;

/** The fields that lists and exports of turns have. */
export const SHOWN_FIELDS = Object.entries<FieldDefinition>(TURN_FIELDS).flatMap(([name, { hidden }]) =>
  hidden ? [] : [name as ShownField],
);
