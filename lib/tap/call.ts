import type { ClientRequest, IncomingMessage, ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { setImmediate as afterForwarding } from "node:timers/promises";
import type { Draft } from "@/lib/records/fields";
import type { Api } from "./apis";
import { copyOf } from "./bodies";
import { placeInSession } from "./conversation";
import { listTurns, measureCall, type SeenCall } from "./measure";
import { type Reply, ReplyReader } from "./reply-reader";
import { parseRequest, type SentBody } from "./request-facts";
import { describeUnmeasured, type Warn } from "./warnings";

/** One call's connections: from the agent, and on to the upstream at `address`. */
export interface Exchange {
  address: URL;
  request: IncomingMessage;
  response: ServerResponse;
  forwarded: ClientRequest;
}

type Answer = Pick<SeenCall, "status" | "reply" | "ending" | "errorCode">;

async function readSentBody(request: IncomingMessage, warn: Warn): Promise<SentBody | undefined> {
  try {
    const body = await buffer(copyOf(request));
    await afterForwarding();
    return parseRequest(body);
  } catch (error) {
    warn(describeUnmeasured("request", error));
  }
}

async function readReply(api: Api, message: IncomingMessage, warn: Warn): Promise<Reply | undefined> {
  try {
    const reader = new ReplyReader(api, message.headers["content-type"]);
    for await (const chunk of copyOf(message)) reader.take(chunk, performance.now());
    return reader.finish();
  } catch (error) {
    warn(describeUnmeasured("reply", error));
  }
}

function awaitAnswer(api: Api, { response, forwarded }: Exchange, warn: Warn): Promise<Answer> {
  let broken: "left" | "lost" = "lost";
  let upstreamEnded = false;
  // Whichever side goes first takes the other with it, so only the order tells a cancel from a drop.
  response.prependListener("close", () => {
    if (!upstreamEnded) broken = "left";
  });
  return new Promise((resolve) => {
    const unanswered = ({ code }: NodeJS.ErrnoException): void => resolve({ ending: broken, errorCode: code });
    forwarded.on("error", unanswered).prependListener("response", async (message) => {
      message.prependListener("close", () => {
        upstreamEnded = true;
      });
      forwarded.off("error", unanswered);
      const reply = await readReply(api, message, warn);
      resolve({ status: message.statusCode, reply, ending: message.complete || !reply ? "whole" : broken });
    });
  });
}

/** Watches a call to its end. Gives its turn, and one for each further call that the upstream made on the way. */
export async function watchCall(api: Api, exchange: Exchange, warn: Warn): Promise<Draft[]> {
  const { address, request: incoming } = exchange;
  const start = { ts: Date.now(), startedAt: performance.now() };
  const reading = readSentBody(incoming, warn);
  const end = { ...(await awaitAnswer(api, exchange, warn)), endedAt: performance.now() };
  const request = await reading;
  const call = measureCall({ api, address, header: (name) => incoming.headers[name], request, ...start, ...end });
  return call ? listTurns(call, request ? placeInSession(request.json, call.turn) : {}) : [];
}
