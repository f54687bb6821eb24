import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";

export interface Received {
  url: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

/** A model provider on loopback that answers as the test tells it to, and keeps what it was sent. */
export class StubUpstream {
  readonly received: Received[] = [];
  answer: (response: ServerResponse, request: Received) => void = (response) => response.end();

  readonly #server = createServer(async (request, response) => {
    const received = { url: request.url ?? "", headers: request.headers, body: await buffer(request) };
    this.received.push(received);
    this.answer(response, received);
  });

  static async start(): Promise<StubUpstream> {
    const stub = new StubUpstream();
    await once(stub.#server.listen(0, "127.0.0.1"), "listening");
    return stub;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.#server.address() as { port: number }).port}/v1`;
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }
}

export function sendJson(response: ServerResponse, body: unknown, status = 200): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

export function eventText(events: readonly (Record<string, unknown> | string)[]): string {
  const lines = events.map((event) =>
    typeof event === "string"
      ? `data: ${event}`
      : `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}`,
  );
  return `${lines.join("\n\n")}\n\n`;
}

/** Writes the events and leaves the stream open. */
export function sendEvents(
  response: ServerResponse,
  events: Parameters<typeof eventText>[0],
  written?: () => void,
): ServerResponse {
  response.writeHead(200, { "content-type": "text/event-stream" }).write(eventText(events), written);
  return response;
}
