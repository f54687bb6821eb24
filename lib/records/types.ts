import type { RecordOf } from "./field-kinds";
import type { BILLING_FIELDS, EVENT_FIELDS, TOTAL_FIELDS, TURN_FIELDS } from "./field-table";

export const RECORD_TYPES = [
  "turn",
  "startup",
  "config",
  "context",
  "compaction",
  "marker",
  "billing",
  "daily_total",
] as const;
export type RecordType = (typeof RECORD_TYPES)[number];

export const BILLINGS = ["paid", "free", "refunded"] as const;
export type Billing = (typeof BILLINGS)[number];

/** The tiers with prices of their own. */
export const SERVICE_TIERS = ["batch", "flex", "priority"] as const;
export type ServiceTier = (typeof SERVICE_TIERS)[number];

export const DEFAULT_SERVICE = "default";

export type Tag = readonly [name: string, value: string];

/** One model call, or (`context`) one reading of the window, whose size is kept in `input_tokens`. */
export type Turn = RecordOf<typeof TURN_FIELDS>;

/** Something that happened around the turns. */
export type ServiceEvent = RecordOf<typeof EVENT_FIELDS>;

/** What a provider says that one UTC day cost. It is never a turn. */
export type DailyTotal = RecordOf<typeof TOTAL_FIELDS>;

/** A refund or charge for an action, or a user's plan. */
export type BillingRecord = RecordOf<typeof BILLING_FIELDS>;

export type StoredRecord = Turn | ServiceEvent | BillingRecord | DailyTotal;

export function isTurn(record: StoredRecord): record is Turn {
  return record.type === "turn" || record.type === "context";
}

export type JsonObject = Record<string, unknown>;

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
