import { expect } from "vitest";
import { CAP, type Call, MODELS } from "./calls";
import { findGaps } from "./gaps";
import { addUpDollars, findListPrice } from "./list-prices";
import { PROVIDER_REASONS } from "./reasons";
import type { Made } from "./run-sender";
import type { Sender } from "./sender";

const NEVER_SENT = {
  ...Object.fromEntries(
    `env instance route version session user trace_id request_id purpose billing stop_reason error input_tokens
    cache_read_tokens cache_write_tokens cache_write_1h_tokens output_tokens reasoning_tokens text_length tool_calls
    context_window declared_window request_bytes overhead_bytes charged service_tier ttft_ms
    context_tokens rejected_tokens`
      .split(/\s+/)
      .map((field) => [field, null]),
  ),
  type: "turn",
  attempt: 1,
  tags: {},
  extra_usage: {},
};

/** Whole seconds in a response, and a span's own clock, put its time a little off the app's. */
const SLACK_MS = 1000;

const between = (least: number, most: number, read: (value) => number = (value) => value ?? Number.NaN) =>
  expect.toSatisfy((value) => read(value) >= least && read(value) <= most, `from ${least} to ${most}`);

function describeReply({ call, id }: Made, { reasons }: Sender) {
  const { ending, text, toolCalls, counts, tier } = call.reply;
  const begun = { id, model: MODELS[call.api].served, text_length: text.length, tool_calls: toolCalls };
  const input = {
    input_tokens: counts.input,
    cache_read_tokens: counts.cacheRead,
    cache_write_tokens: counts.cacheWrite,
    cache_write_1h_tokens: call.api === "messages" ? counts.cacheWriteHour : null,
  };
  // Only Anthropic counts the input at the start of a stream.
  if (call.kind === "aborted") return { ...begun, ...(call.api === "messages" && input), stop_reason: "cancelled" };
  return {
    ...begun,
    ...input,
    output_tokens: counts.output,
    reasoning_tokens: counts.reasoning,
    stop_reason: (reasons?.[call.api] ?? PROVIDER_REASONS[call.api])[ending],
    service_tier: tier ?? null,
  };
}

/** All that the stand-in let the app see of a call. */
function describeServed(made: Made, sender: Sender) {
  const { call, from, to } = made;
  const elapsed = between(0, to - from + SLACK_MS);
  const asked = {
    ts: between(from - SLACK_MS, to + SLACK_MS, Date.parse),
    id: expect.any(String),
    provider: MODELS[call.api].provider,
    model: MODELS[call.api].asked,
    max_output_tokens: CAP,
    tools_offered: 1,
    duration_ms: elapsed,
  };
  if (call.failure) {
    const { message, refusedSize = null } = call.failure;
    return { ...asked, error: expect.stringContaining(message), rejected_tokens: refusedSize };
  }
  if (call.kind === "aborted" && !call.streamed) return { ...asked, stop_reason: "cancelled" };
  return { ...asked, ...describeReply(made, sender), ttft_ms: call.streamed ? elapsed : null };
}

/** The outcomes as docs/figures.md defines them, for the stop reasons that occur here. */
function judge(turn) {
  const { stop_reason: reason, error, text_length, tool_calls, output_tokens, max_output_tokens } = turn;
  if (reason === "cancelled") return { outcome: "aborted", judged: false };
  if (error) return { outcome: "error", judged: false };
  const judged = reason !== null;
  const isCut = /length|max_/.test(reason);
  const isAtCap = output_tokens === CAP && max_output_tokens === CAP;
  const calledTool = /tool/.test(reason) || tool_calls > 0;
  const isBlank = text_length === 0 && !calledTool;
  if (/refusal|filter/.test(reason)) return { outcome: "filtered", judged };
  if (isBlank && (isCut || isAtCap)) return { outcome: "starved", judged };
  if (isCut) return { outcome: "truncated", judged };
  if (isAtCap) return { outcome: "suspect", judged };
  if (!judged) return { outcome: "unknown", judged };
  if (calledTool) return { outcome: "tool_call", judged };
  return { outcome: isBlank ? "empty" : "complete", judged };
}

function charge(turn, call: Call) {
  const price = findListPrice(turn);
  if (call.failure?.status < 500) return { price, cost_usd: 0, cost_source: "rejected", cost_partial: false };
  if (turn.input_tokens === null) return { price, cost_usd: null, cost_source: null, cost_partial: false };
  // Anthropic lists no price for its priority tier.
  const cost_partial = turn.output_tokens === null || turn.service_tier === "priority";
  return { price, cost_usd: expect.closeTo(addUpDollars(turn), 10), cost_source: "catalogue", cost_partial };
}

/** The turns that Turnlog must list for a call: one with all that was served and passed on, or none. */
export function expectTurns(made: Made, sender: Sender, service: string): object[] {
  const { call, labels } = made;
  const gaps = findGaps([...sender.channel.gaps, ...sender.gaps], call);
  if (gaps.some((gap) => gap.lost)) return [];

  const turn = {
    ...NEVER_SENT,
    ...describeServed(made, sender),
    ...sender.channel.expect?.(made, expect),
    ...labels,
    service,
  };
  // These three cannot be empty: the id is made up, the model is the one asked for, and the error is its type.
  const fallbacks = {
    id: expect.not.stringContaining(made.id),
    model: MODELS[call.api].asked,
    error: call.failure?.type,
  };
  for (const { unknown = [], says } of gaps) {
    for (const field of unknown) turn[field] = fallbacks[field] ?? null;
    Object.assign(turn, says);
  }
  return [{ ...turn, ...judge(turn), ...charge(turn, call) }];
}
