import { randomBytes } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { CALLS, type Call, MODELS, writePrompt } from "../calls";
import { chat } from "./chat";
import type { Answer } from "./dialect";
import { messages } from "./messages";
import { responses } from "./responses";

const DIALECTS = { chat, responses, messages };

/** What the stand-in saw of one call, and the id that it gave the reply. */
export interface Served {
  id: string;
  request: string;
}

function sendJson(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

function sendReply(response: ServerResponse, call: Call, reply: Answer, request: string): void {
  const dialect = DIALECTS[call.api];
  const stalls = call.kind === "aborted";
  if (!call.streamed) {
    if (!stalls) sendJson(response, 200, dialect.writeBody(reply));
    return;
  }
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const event of dialect.writeEvents(reply, JSON.parse(request))) {
    const frame = dialect.frame(event);
    response.write(frame);
    if (stalls && frame.includes(reply.text)) return;
  }
  response.end(dialect.closing);
}

/** A provider on 127.0.0.1 that answers the known calls in all three APIs, and remembers each. */
export async function startStandIn() {
  const served = new Map<string, Served>();
  const arrivals = new EventEmitter();

  function answer(call: Call, request: string, response: ServerResponse): void {
    const dialect = DIALECTS[call.api];
    const id = dialect.idPrefix + randomBytes(12).toString("hex");
    served.set(call.name, { id, request });
    arrivals.emit(call.name);

    if (call.failure) sendJson(response, call.failure.status, dialect.writeError(call.failure));
    else
      sendReply(
        response,
        call,
        { ...call.reply, id, created: Math.floor(Date.now() / 1000), model: MODELS[call.api].served },
        request,
      );
  }

  async function route(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { pathname, searchParams } = new URL(request.url, "http://127.0.0.1");
    // An app waits here before it aborts a call, so that it never leaves before the call has arrived.
    if (pathname === "/arrived") {
      const name = searchParams.get("call");
      if (!served.has(name)) await once(arrivals, name);
      response.end();
      return;
    }
    const body = await text(request);
    const call = CALLS.find((each) => body.includes(writePrompt(each)));
    const fits = call && pathname === DIALECTS[call.api].path && Boolean(JSON.parse(body).stream) === call.streamed;
    if (fits && !served.has(call.name)) answer(call, body, response);
    else response.writeHead(418).end(`The stand-in did not expect this request to ${pathname}.`);
  }

  const server = createServer(route).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    served,
    async close(): Promise<void> {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
