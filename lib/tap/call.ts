import { randomUUID } from "node:crypto";
import type { ClientRequest, IncomingMessage, ServerResponse } from "node:http";
import { setImmediate as afterForwarding } from "node:timers/promises";
import { messageOf } from "@/lib/failure";
import type { Draft } from "@/lib/records/fields";
import { withSideCalls } from "@/lib/records/side-calls";
import type { Api } from "./apis";
import { readReply, requestBody } from "./bodies";
import { presentIn, replyFacts } from "./reply-facts";
import { requestFacts } from "./request-facts";

/** One call's connections: from the agent, and on to the upstream. */
export interface Exchange {
  request: IncomingMessage;
  response: ServerResponse;
  forwarded: ClientRequest;
}

/** What came of a call. */
interface Answer {
  fields: Draft;
  sideCalls?: Draft[];
  firstTokenAt?: number;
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

async function factsOfReply(api: Api, reply: IncomingMessage, agentLeft: () => boolean, warn: Warn): Promise<Answer> {
  const status = reply.statusCode ?? 0;
  try {
    const { body, streamed, firstTokenAt } = await readReply(api, reply);
    const { fields, sideCalls } = replyFacts(status, body);
    const ended = fields.stop_reason || fields.error || (reply.complete && !streamed);
    if (ended) return { fields, sideCalls, firstTokenAt };
    if (!reply.complete && agentLeft()) fields.stop_reason = "cancelled";
    else fields.error = "the stream was dropped before the reply was complete";
    return { fields, firstTokenAt };
  } catch (error) {
    warn(`A reply was forwarded but not measured: ${messageOf(error)}.`);
    return replyFacts(status, {});
  }
}

/** Watches a call to its end. Gives its turn, and one for each further call that the upstream made on the way. */
export async function watchCall(api: Api, exchange: Exchange, warn: Warn): Promise<Draft[]> {
  const { response, forwarded } = exchange;
  const ts = Date.now();
  let agentLeft = false;
  let upstreamEnded = false;
  // Whichever side goes first takes the other with it, so only the order tells a cancel from a drop.
  response.prependListener("close", () => {
    agentLeft = !upstreamEnded;
  });

  const asked = factsOfRequest(exchange, warn);
  const {
    fields: answered,
    sideCalls = [],
    firstTokenAt,
  } = await new Promise<Answer>((resolve) => {
    forwarded.prependListener("response", (reply) => {
      reply.prependListener("close", () => {
        upstreamEnded = true;
      });
      forwarded.off("error", unanswered);
      resolve(factsOfReply(api, reply, () => agentLeft, warn));
    });
    const unanswered = (error: NodeJS.ErrnoException): void =>
      resolve({
        fields: agentLeft ? { stop_reason: "cancelled" } : { error: `no answer from the upstream (${error.code})` },
      });
    forwarded.on("error", unanswered);
  });
  const duration_ms = Date.now() - ts;
  const sent = presentIn(await asked);
  // The reply knows best which model answered, and the request what was sent.
  const turn = {
    ...answered,
    ...sent,
    model: answered.model ?? sent.model ?? "unknown",
    id: randomUUID(),
    ts,
    duration_ms,
    ttft_ms: firstTokenAt && firstTokenAt - ts,
  };
  return withSideCalls(turn, sideCalls).map((each) => presentIn({ ...each, type: "turn" }));
}
