import { errorMessageOf, isAbort, maskError } from "./error-text";
import type { Draft } from "./fields";
import { classify, whyUnjudged } from "./outcome";
import { normalPurpose } from "./purpose";
import { readRejection } from "./rejection";
import type { CheckedTurn } from "./schemas";
import { DEFAULT_SERVICE, type Tag, type Turn } from "./types";
import { reconcileExtraUsage } from "./usage-parts";

/** Parts that exceed their whole were evidently left out of it. */
function including(whole: number | undefined, parts: number): number | undefined {
  return whole !== undefined && parts > whole ? whole + parts : whole;
}

export function judge(turn: Turn): Turn {
  turn.outcome = classify(turn).outcome;
  turn.judged = whyUnjudged(turn, turn.outcome) === null;
  return turn;
}

function addError(turn: Turn, { error, http_status }: Draft): void {
  const message = error === undefined ? undefined : errorMessageOf(error);
  if (message === undefined && (http_status === undefined || classify(turn).outcome !== "error")) return;
  if (isAbort(error) && classify(turn).outcome !== "aborted") {
    turn.stop_reason = "cancelled";
    return;
  }
  if (message !== undefined) turn.error = maskError(message);
  const rejection = readRejection(error, http_status, turn.context_tokens ?? turn.input_tokens);
  turn.rejected = rejection !== undefined;
  turn.rejected_tokens ??= rejection?.tokens;
}

/** Completes a draft's checked fields into a classified turn. It works in place, since a copy would slow ingest. */
export function buildTurn(checked: CheckedTurn, draft: Draft, ts: number, tags: readonly Tag[]): Turn {
  const turn = checked as Turn;
  turn.type = "turn";
  turn.ts = ts;
  turn.tags = tags;
  turn.id ??= "";
  turn.service ??= DEFAULT_SERVICE;
  turn.attempt ??= 1;
  if (turn.purpose !== undefined) turn.purpose = normalPurpose(turn.purpose);
  else if (turn.max_output_tokens !== undefined && turn.max_output_tokens <= 1) turn.purpose = "probe";
  const hourLong = turn.cache_write_1h_tokens;
  if (hourLong) turn.cache_write_tokens = including(turn.cache_write_tokens ?? 0, hourLong);
  turn.input_tokens = including(turn.input_tokens, (turn.cache_read_tokens ?? 0) + (turn.cache_write_tokens ?? 0));
  turn.output_tokens = including(turn.output_tokens, turn.reasoning_tokens ?? 0);
  reconcileExtraUsage(turn);
  addError(turn, draft);
  return judge(turn);
}
