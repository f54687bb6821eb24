import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import { text } from "node:stream/consumers";

export interface Answer {
  status?: number;
  body?: string;
  headers?: Record<string, string>;
  /** The answer waits for this. */
  after?: Promise<unknown>;
}

export interface Received {
  path: string;
  headers: IncomingHttpHeaders;
  text: string;
  json: ReturnType<typeof JSON.parse>;
}

/** Stands in for whatever alerts are sent to, on loopback. It gives the `next` answers in turn, then its `usual` one. */
export async function startReceiver(usual: Answer = {}) {
  const receiver = {
    url: "",
    usual,
    next: [] as Answer[],
    received: [] as Received[],
    bodies: () => receiver.received.map(({ json }) => json),
    async close() {
      server.closeAllConnections();
      await new Promise((done) => server.close(done));
    },
  };
  const server = createServer(async (request, response) => {
    const body = await text(request);
    receiver.received.push({ path: request.url ?? "", headers: request.headers, text: body, json: JSON.parse(body) });
    const answer = receiver.next.shift() ?? receiver.usual;
    await answer.after;
    response.writeHead(answer.status ?? 200, answer.headers).end(answer.body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  receiver.url = `http://127.0.0.1:${(server.address() as { port: number }).port}`;
  return receiver;
}
