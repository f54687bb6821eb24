import type { Field } from "@/lib/records/fields";

export interface Unlock {
  field: Field;
  /** One of the three audits cannot see without it. */
  essential?: boolean;
  unlocks: string;
}

/** What each field of a turn makes possible, the most useful first. */
export const UNLOCKS: readonly Unlock[] = [
  { field: "stop_reason", essential: true, unlocks: "Whether a reply was cut. Without it a turn is in no rate." },
  { field: "output_tokens", essential: true, unlocks: "The cost of the reply, and a wall in reply lengths." },
  { field: "text_length", essential: true, unlocks: "Blank replies: starved by reasoning, or empty." },
  {
    field: "context_window",
    essential: true,
    unlocks: "The window used at run time, to set against the declared one.",
  },
  { field: "input_tokens", unlocks: "The whole cost in place of “at least”, and how full the window gets." },
  { field: "billing", unlocks: "What free turns cost, and who paid for a broken reply." },
  { field: "max_output_tokens", unlocks: "Replies that stop exactly at the cap, and a cap that was dropped." },
  { field: "id", unlocks: "Certainty that a resend counts once, and refunds after the fact." },
  { field: "route", unlocks: "Which code path is at fault." },
  { field: "reasoning_tokens", unlocks: "How much of the cap thinking takes." },
  { field: "cache_read_tokens", unlocks: "Cached input at its lower price." },
  { field: "cache_write_tokens", unlocks: "Writes to the cache at their higher price." },
  {
    field: "cache_write_1h_tokens",
    unlocks: "Writes to Anthropic’s hour-long cache, which cost twice the input price.",
  },
  { field: "service_tier", unlocks: "Batch, flex and priority calls at their own prices. Standard ones need none." },
  { field: "extra_usage", unlocks: "Web searches, audio and whatever else has a price of its own." },
  { field: "cost_usd", unlocks: "The provider’s own figure in place of a price list." },
  { field: "request_id", unlocks: "Calls per user action, whether a retry saved a cut reply, and later refunds." },
  { field: "attempt", unlocks: "Retries, and what they add to the cost. Only attempts above 1 count here." },
  { field: "tool_calls", unlocks: "Tool calls told apart from blank replies." },
  { field: "user", unlocks: "How many people were hit, and whom to refund." },
  { field: "charged", unlocks: "What users were charged for broken replies." },
  { field: "session", unlocks: "A conversation’s growth, call by call." },
  { field: "instance", unlocks: "Which process runs on the wrong window." },
  { field: "version", unlocks: "Which release a fault came with." },
  { field: "env", unlocks: "Production kept apart from staging." },
  { field: "provider", unlocks: "The right price list, and the size that the upstream has proved to accept." },
  { field: "duration_ms", unlocks: "What a fix costs in waiting time." },
  { field: "ttft_ms", unlocks: "How long each user waited for the first word." },
  { field: "context_tokens", unlocks: "How full the window got, where the input sums several passes." },
  { field: "request_bytes", unlocks: "How large requests get." },
  { field: "overhead_bytes", unlocks: "The share of each request that is fixed rules and tool schemas." },
  { field: "tools_offered", unlocks: "How many tools each call carries." },
  { field: "tags", unlocks: "What sets bad turns apart, such as their language." },
];
