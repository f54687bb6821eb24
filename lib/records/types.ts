import type { Outcome } from "./outcome";

export const RECORD_TYPES = ["turn", "startup", "config", "context", "compaction", "marker"] as const;
export type RecordType = (typeof RECORD_TYPES)[number];

export const BILLINGS = ["paid", "free", "refunded"] as const;
export type Billing = (typeof BILLINGS)[number];

export const DEFAULT_SERVICE = "default";

export type Tag = readonly [name: string, value: string];

/** What every record has. `ts` is in epoch milliseconds. */
export interface Origin {
  ts: number;
  id: string;
  service: string;
  env?: string;
  instance?: string;
  route?: string;
  version?: string;
  provider?: string;
  model?: string;
  session?: string;
}

/** One model call, or (`context`) one reading of the window, whose size is kept in `input_tokens`. */
export interface Turn extends Origin {
  type: "turn" | "context";
  user?: string;
  trace_id?: string;
  request_id?: string;
  attempt: number;
  purpose?: string;
  billing?: Billing;
  stop_reason?: string;
  error?: string;
  input_tokens?: number;
  output_tokens?: number;
  cache_read_tokens?: number;
  cache_write_tokens?: number;
  reasoning_tokens?: number;
  max_output_tokens?: number;
  text_length?: number;
  tool_calls?: number;
  context_window?: number;
  declared_window?: number;
  request_bytes?: number;
  overhead_bytes?: number;
  tools_offered?: number;
  duration_ms?: number;
  cost_usd?: number;
  charged?: number;
  tags?: readonly Tag[];
  /** The input size that the upstream refused or silently clipped. */
  rejected_tokens?: number;
  /** Which lines were merged into it, for a call that is written as several. */
  pieces?: string;
  outcome: Outcome;
  judged: boolean;
}

/** Something that happened around the turns. */
export interface ServiceEvent extends Origin {
  type: "startup" | "config" | "compaction" | "marker";
  context_window?: number;
  max_output_tokens?: number;
  compact_at?: number;
  tokens_before?: number;
  tokens_after?: number;
  title?: string;
}

export type StoredRecord = Turn | ServiceEvent;

export function isTurn(record: StoredRecord): record is Turn {
  return record.type === "turn" || record.type === "context";
}

export type JsonObject = Record<string, unknown>;

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
