import { type StopKind, stopKindOf } from "./stop-reasons";

export const OUTCOMES = [
  "complete",
  "tool_call",
  "truncated",
  "starved",
  "empty",
  "suspect",
  "filtered",
  "error",
  "aborted",
  "unknown",
] as const;
export type Outcome = (typeof OUTCOMES)[number];

export const CUT_OUTCOMES: readonly Outcome[] = ["truncated", "starved"];
export const BROKEN_OUTCOMES: readonly Outcome[] = [...CUT_OUTCOMES, "empty"];
export const DELIVERED_OUTCOMES: readonly Outcome[] = ["complete", "tool_call"];
export const UNANSWERED_OUTCOMES: readonly Outcome[] = ["error", "aborted"];
export const UNRATED_PURPOSES: readonly string[] = ["probe", "embedding", "remainder"];
/** Left out of the error rate: a probe is meant to fail, and a remainder is no one call. */
export const NON_CALL_PURPOSES: readonly string[] = ["probe", "remainder"];

export interface OutcomeFacts {
  stop_reason?: string;
  error?: string;
  purpose?: string;
  output_tokens?: number;
  max_output_tokens?: number;
  text_length?: number;
  tool_calls?: number;
}

export interface OutcomeRule {
  outcome: Outcome;
  because: string;
}

const because = (outcome: Outcome, reason: string): OutcomeRule => ({ outcome, because: reason });

const CANCELLED = because("aborted", "The stop reason says that the client cancelled the call.");
const FAILED = because("error", "The call has an error, or its stop reason names one.");
const FILTERED = because("filtered", "The stop reason is a refusal or a content filter.");
const STARVED = because("starved", "The reply is blank and hit a token limit: the budget went before the first word.");
const CUT = because("truncated", "The stop reason says that a token limit cut the reply.");
const AT_CAP = because("suspect", "The output is exactly at the cap, though the stop reason does not say it was cut.");
const NO_REASON = because("unknown", "The stop reason is missing or is not one that Turnlog recognises.");
const TOOL_CALL = because("tool_call", "The model called a tool.");
const EMPTY = because("empty", "The model ended by itself with no text and no tool call.");
const COMPLETE = because("complete", "The model finished, and nothing shows a cut or a blank reply.");

function kindOf(facts: OutcomeFacts): StopKind | null {
  return facts.stop_reason === undefined ? null : stopKindOf(facts.stop_reason);
}

/** The one place where a turn gets its outcome. The first rule that fits wins. */
export function classify(facts: OutcomeFacts): OutcomeRule {
  const kind = kindOf(facts);
  const { output_tokens: output, max_output_tokens: cap } = facts;
  const calledTool = kind === "tool" || Boolean(facts.tool_calls);
  const blank = facts.text_length === 0 && !calledTool;
  // Some servers count the end-of-text token, which puts the output one over.
  const atCap = cap !== undefined && (output === cap || output === cap + 1);

  if (kind === "cancel") return CANCELLED;
  if (kind === "error" || facts.error !== undefined) return FAILED;
  if (kind === "filter") return FILTERED;
  if (blank && (kind === "cut" || atCap)) return STARVED;
  if (kind === "cut") return CUT;
  if (atCap) return AT_CAP;
  if (kind === null) return NO_REASON;
  if (calledTool) return TOOL_CALL;
  return blank && kind === "natural" ? EMPTY : COMPLETE;
}

/** Why a turn stays out of the rates, or null for a judged turn. */
export function whyUnjudged(facts: OutcomeFacts, outcome: Outcome): string | null {
  if (UNANSWERED_OUTCOMES.includes(outcome)) return "the call did not run to its end";
  if (kindOf(facts) === null) return "it has no recognised stop reason";
  if (facts.purpose !== undefined && UNRATED_PURPOSES.includes(facts.purpose))
    return "it is a probe, an embedding, or what an agent's totals hold beyond its logged replies";
  return null;
}
