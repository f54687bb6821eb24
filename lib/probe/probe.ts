import { randomUUID } from "node:crypto";
import { messageOf } from "@/lib/failure";
import { findRateRow, rateTable } from "@/lib/pricing/rate-table";
import { dollarsFor, REQUESTS } from "@/lib/pricing/rates";
import { API_PATHS, type PathApi, upstreamAddress } from "@/lib/tap/apis";
import { type ReplyFacts, replyFacts } from "@/lib/tap/reply-facts";
import { parseBody } from "@/lib/tap/reply-reader";
import { count } from "@/lib/text/figures";
import { fillerOf } from "./filler";

export interface Probe {
  upstream: URL;
  api: PathApi;
  key: string | undefined;
  provider: string;
  model: string;
  tokens: number;
}

/** The least that the Responses API takes. */
const CAP = 16;

/** No tokeniser reads the filler this much shorter than it is. */
const CLIPPED_BELOW = 0.9;

/** At the catalogue's price, or null if it has none. */
export function likelyCost({ provider, model, tokens }: Probe, now: number): number | null {
  const { rates, byTokens } = findRateRow(rateTable({ provider, model }, []), now, tokens);
  return rates && byTokens ? dollarsFor({ input_tokens: tokens, output_tokens: CAP, [REQUESTS]: 1 }, rates) : null;
}

function requestOf({ api, key, provider, model, tokens }: Probe): RequestInit {
  const content = fillerOf(tokens);
  const messages = [{ role: "user", content }];
  // OpenAI's reasoning models refuse the older name, which is the only one that many other servers know.
  const chatCap = provider === "openai" || provider === "azure" ? "max_completion_tokens" : "max_tokens";
  const bodies = {
    chat: { messages, [chatCap]: CAP },
    responses: { input: content, max_output_tokens: CAP },
    anthropic: { messages, max_tokens: CAP },
  };
  const headers = new Headers({ "content-type": "application/json" });
  if (api === "anthropic") headers.set("anthropic-version", "2023-06-01");
  if (key && api === "anthropic") headers.set("x-api-key", key);
  else if (key) headers.set("authorization", `Bearer ${key}`);
  return { method: "POST", headers, body: JSON.stringify({ model, ...bodies[api] }), redirect: "manual" };
}

export interface Proof {
  sentence: string;
  turn: object;
}

function judge(
  status: number,
  { fields, failure, refusedFor }: ReplyFacts,
  tokens: number,
): { result: string; sentence: string; rejected_tokens?: number } {
  const read = fields.input_tokens;
  if (failure !== undefined) {
    // Groq also answers 413 to a request that is over a limit on tokens per minute.
    if (refusedFor !== "window" && (status !== 413 || refusedFor === "rate"))
      throw new Error(`The call failed for another reason than its size, which proves nothing. ${failure}`);
    const size = Number(fields.rejected_tokens ?? tokens);
    return {
      result: "refused",
      sentence: `Refused: ${count(size)} tokens are too many. ${failure}`,
      rejected_tokens: size,
    };
  }
  if (typeof read !== "number" || read === 0)
    throw new Error(
      "The upstream did not say how many tokens it read, so it may have clipped them. That proves nothing.",
    );
  if (read >= CLIPPED_BELOW * tokens)
    return { result: "accepted", sentence: `Accepted: the upstream read ${count(read)} tokens.` };
  return {
    result: "clipped",
    sentence: `Clipped: the upstream read only ${count(read)} of about ${count(tokens)} tokens, and gave no error.`,
    rejected_tokens: tokens,
  };
}

/** Sends the one request. It throws where the answer proves nothing. */
export async function runProbe(probe: Probe): Promise<Proof> {
  const { upstream, api, provider, model, tokens } = probe;
  const ts = Date.now();
  const response = await fetch(upstreamAddress(upstream, API_PATHS[api]), requestOf(probe)).catch((error: Error) => {
    throw new Error(`No answer from ${upstream.host} (${messageOf(error.cause ?? error)}).`);
  });
  const facts = replyFacts(response.status, parseBody(await response.text()));
  const { result, sentence, rejected_tokens } = judge(response.status, facts, tokens);
  const call = {
    type: "turn",
    id: randomUUID(),
    ts,
    duration_ms: Date.now() - ts,
    purpose: "probe",
    max_output_tokens: CAP,
  };
  return { sentence, turn: { ...facts.fields, ...call, provider, model, rejected_tokens, tags: { probe: result } } };
}
