import type { Draft } from "@/lib/records/fields";
import { withSideCalls } from "@/lib/records/side-calls";
import { SECOND } from "@/lib/time/units";
import { type Api, findModelInPath } from "./apis";
import { NOT_FINISHED } from "./gemini-stream";
import { presentIn, replyFacts } from "./reply-facts";
import type { Reply } from "./reply-reader";
import { type ReadHeader, requestFacts, type SentBody } from "./request-facts";

/** How the connection ended: with the whole reply, or because the caller left, gave up waiting or lost it. */
export type Ending = "whole" | "left" | "timed out" | "lost";

/** A call as the tap or the client saw it. A body that could not be read is absent. */
export interface SeenCall {
  api: Api;
  address: URL;
  header: ReadHeader;
  request?: SentBody;
  /** Absent if no answer came. */
  status?: number;
  reply?: Reply;
  ending: Ending;
  /** The system's code for why no answer came. */
  errorCode?: string;
  ts: number;
  /** By `performance.now()`, which a change of the clock does not move. */
  startedAt: number;
  endedAt: number;
}

export interface MeasuredCall {
  turn: Draft;
  /** Further calls that the upstream made on the way. */
  sideCalls: Draft[];
  replyId?: string;
}

export const TIMED_OUT = "the call timed out before the reply was complete";

/** A client's timer starts a little before its request is seen. */
const TIMER_SLACK = 100;

/** The official clients give up as a user would, by aborting. But they may state their time-out, in whole seconds. */
function isPastTimeout({ header, reply, startedAt, endedAt }: SeenCall): boolean {
  const seconds = Number(header("x-stainless-timeout") ?? Number.NaN);
  return !reply?.streamed && endedAt - startedAt + TIMER_SLACK >= seconds * SECOND;
}

function describeBreak(call: SeenCall): Draft {
  const { ending, status, errorCode } = call;
  if (ending === "timed out" || (ending === "left" && isPastTimeout(call))) return { error: TIMED_OUT };
  if (ending === "left") return { stop_reason: "cancelled" };
  if (status !== undefined) return { error: "the stream was dropped before the reply was complete" };
  return { error: `no answer from the upstream${errorCode ? ` (${errorCode})` : ""}` };
}

/** The one measure of a call, for the tap and the client alike. Undefined if it turns out to be no model's. */
export function measureCall(call: SeenCall): MeasuredCall | undefined {
  const { request, status, reply, startedAt } = call;
  const sent = request ? presentIn(requestFacts(request, call.header)) : {};
  const { fields, sideCalls, id } = replyFacts(status ?? 0, reply?.body ?? {}, request?.json);
  // Until Gemini has finished, its counts of the output are only running totals.
  if (call.api === "gemini" && (fields.stop_reason ?? NOT_FINISHED) === NOT_FINISHED) {
    Object.assign(fields, { stop_reason: undefined, output_tokens: undefined, reasoning_tokens: undefined });
  }
  // The reply knows best which model answered, and the request what was sent.
  const model = fields.model ?? sent.model ?? findModelInPath(call.address);
  // Anthropic's API always names a model. Many others have a path that ends in `/messages`.
  if (model === undefined && call.api === "anthropic" && request) return undefined;

  const needsStopReason = call.ending !== "whole" || reply?.streamed;
  if (needsStopReason && !fields.stop_reason && !fields.error) Object.assign(fields, describeBreak(call));
  const turn = {
    ...fields,
    ...sent,
    model: model ?? "unknown",
    id: crypto.randomUUID(),
    ts: call.ts,
    duration_ms: Math.round(call.endedAt - startedAt),
    ttft_ms: reply?.firstTokenAt === undefined ? fields.ttft_ms : Math.round(reply.firstTokenAt - startedAt),
  };
  return { turn, sideCalls, replyId: id };
}

/** The records to send for a call, once `labels` are laid over what was measured. */
export function listTurns({ turn, sideCalls }: MeasuredCall, labels: Draft): Draft[] {
  return withSideCalls({ ...turn, ...presentIn(labels) }, sideCalls).map((each) =>
    presentIn({ ...each, type: "turn" }),
  );
}
