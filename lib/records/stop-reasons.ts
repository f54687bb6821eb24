import { fold, remembered } from "./spelling";

const SPELLINGS = {
  natural: ["stop", "end_turn", "completed", "complete", "eos", "eos_token"],
  /** The reply was stopped on purpose, or paused for the client to resume, so it may well be blank. */
  deliberate: ["stop_sequence", "pause_turn", "compaction", "continuation", "server_timeout", "stop_criteria_met"],
  cut: [
    "length",
    "max_tokens",
    "max_output_tokens",
    "model_length",
    "model_context_window_exceeded",
    "context_exceeded",
    "repetition",
    "incomplete",
    "max_messages",
    "reasoning_deadline_exceeded",
  ],
  tool: ["tool_calls", "tool_call", "tool_use", "function_call", "requires_action"],
  filter: [
    "content_filter",
    "content_filtered",
    "refusal",
    "guardrail_intervened",
    "safety",
    "recitation",
    "language",
    "blocklist",
    "prohibited_content",
    "spii",
    "image_safety",
    "image_prohibited_content",
    "image_recitation",
    "model_armor",
    "jailbreak",
    "error_toxic",
    "sensitive",
  ],
  error: [
    "error",
    "failed",
    "timeout",
    "error_limit",
    "network_error",
    "schema_enforcement_failed",
    "malformed_function_call",
    "malformed_response",
    "malformed_model_output",
    "malformed_tool_use",
    "missing_thought_signature",
    "unexpected_tool_call",
    "too_many_tool_calls",
    "no_image",
    "insufficient_system_resource",
  ],
  cancel: ["cancelled", "canceled", "abort", "aborted", "user_cancel", "steered"],
} as const;

export type StopKind = keyof typeof SPELLINGS;

const KINDS = new Map(
  Object.entries(SPELLINGS).flatMap(([kind, reasons]) => reasons.map((reason) => [fold(reason), kind as StopKind])),
);

/** What a provider's stop reason means, or null for one that is not recognised. */
export const stopKindOf: (reason: string) => StopKind | null = remembered((reason) => KINDS.get(fold(reason)) ?? null);
