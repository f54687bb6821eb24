import { randomUUID } from "node:crypto";
import type { ClientRequest, IncomingMessage, ServerResponse } from "node:http";
import { setImmediate as afterForwarding } from "node:timers/promises";
import { messageOf } from "@/lib/failure";
import type { Draft } from "@/lib/records/fields";
import type { Api } from "./apis";
import { isStream, replyBody, requestBody } from "./bodies";
import { presentIn, replyFacts } from "./reply-facts";
import { requestFacts } from "./request-facts";

/** One call's connections: from the agent, and on to the upstream. */
export interface Exchange {
  request: IncomingMessage;
  response: ServerResponse;
  forwarded: ClientRequest;
}

type Warn = (message: string) => void;

async function factsOfRequest({ request }: Exchange, warn: Warn): Promise<Draft> {
  try {
    const body = await requestBody(request);
    await afterForwarding();
    return requestFacts(body, request.headers);
  } catch (error) {
    warn(`A request was forwarded but not measured: ${messageOf(error)}.`);
    return {};
  }
}

async function factsOfReply(api: Api, reply: IncomingMessage, agentLeft: () => boolean, warn: Warn): Promise<Draft> {
  let facts: Draft;
  try {
    facts = replyFacts(reply.statusCode ?? 0, await replyBody(api, reply));
  } catch (error) {
    warn(`A reply was forwarded but not measured: ${messageOf(error)}.`);
    return {};
  }
  if (facts.stop_reason || facts.error || (reply.complete && !isStream(reply))) return facts;
  if (!reply.complete && agentLeft()) return { ...facts, stop_reason: "cancelled" };
  return { ...facts, error: "the stream was dropped before the reply was complete" };
}

/** Watches a call to its end, and gives its turn. */
export async function turnOf(api: Api, exchange: Exchange, warn: Warn): Promise<Draft> {
  const { response, forwarded } = exchange;
  const ts = Date.now();
  let agentLeft = false;
  let upstreamEnded = false;
  // Whichever side goes first takes the other with it, so only the order tells a cancel from a drop.
  response.prependListener("close", () => {
    agentLeft = !upstreamEnded;
  });

  const asked = factsOfRequest(exchange, warn);
  const answered = await new Promise<Draft>((resolve) => {
    forwarded.prependListener("response", (reply) => {
      reply.prependListener("close", () => {
        upstreamEnded = true;
      });
      forwarded.off("error", unanswered);
      resolve(factsOfReply(api, reply, () => agentLeft, warn));
    });
    const unanswered = (error: NodeJS.ErrnoException): void =>
      resolve(agentLeft ? { stop_reason: "cancelled" } : { error: `no answer from the upstream (${error.code})` });
    forwarded.on("error", unanswered);
  });
  const duration_ms = Date.now() - ts;
  const sent = presentIn(await asked);
  // The reply knows best which model answered, and the request what was sent.
  return {
    ...answered,
    ...sent,
    model: answered.model ?? sent.model ?? "unknown",
    type: "turn",
    id: randomUUID(),
    ts,
    duration_ms,
  };
}
