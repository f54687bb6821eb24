import type { JsonObject } from "@/lib/records/types";
import type { Random } from "./random";

/** A record as a sender would post it, with its time in epoch milliseconds. */
export interface Simulated extends JsonObject {
  ts: number;
}

export interface TurnDetails extends Simulated {
  model: string;
  output_tokens?: number;
  reasoning_tokens?: number;
  tags?: Record<string, string>;
}

/** A reply that ended by itself, unless `details` say otherwise. Its tag says that it is made up. */
export function turn(random: Random, details: TurnDetails): Simulated {
  const { output_tokens: output = 0, reasoning_tokens: reasoning = 0 } = details;
  return {
    id: random.id("call"),
    stop_reason: details.provider === "anthropic" ? "end_turn" : "stop",
    text_length: Math.round((output - reasoning) * (3.4 + random.fraction())),
    duration_ms: random.around(450, 0.3) + output * 11,
    ...details,
    tags: { ...details.tags, data: "simulated" },
  };
}

/** What turns a reply into a tool call, as the provider spells it. */
export function toolCall(provider: string): JsonObject {
  return { stop_reason: provider === "anthropic" ? "tool_use" : "tool_calls", tool_calls: 1, text_length: 0 };
}

export function marker(ts: number, title: string, place: { service: string; env?: string }): Simulated {
  return { type: "marker", ts, title, ...place };
}
