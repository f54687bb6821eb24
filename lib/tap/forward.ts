import { type ClientRequest, type IncomingMessage, request as requestOverHttp, type ServerResponse } from "node:http";
import { request as requestOverHttps } from "node:https";

/** These describe one connection, not the message. Node writes its own. */
const OF_ONE_HOP = new Set([
  "host",
  "connection",
  "keep-alive",
  "proxy-authorization",
  "proxy-connection",
  "te",
  "upgrade",
  "expect",
]);

function endToEnd({ rawHeaders }: IncomingMessage): string[] {
  return rawHeaders.filter((_, index) => !OF_ONE_HOP.has(rawHeaders[index - (index % 2)]?.toLowerCase() ?? ""));
}

/** Passes a request on and its reply back, byte for byte. If either side goes, so does the other. */
export function forward(request: IncomingMessage, response: ServerResponse, address: URL): ClientRequest {
  const send = address.protocol === "https:" ? requestOverHttps : requestOverHttp;
  const forwarded = send(address, { method: request.method, headers: ["Host", address.host, ...endToEnd(request)] });

  forwarded.on("response", (reply) => {
    response.writeHead(reply.statusCode ?? 502, reply.statusMessage, endToEnd(reply)).flushHeaders();
    reply.pipe(response);
    // Ending the socket, where destroying it would not, lets the agent have all that did arrive.
    reply.on("error", () => undefined).on("close", () => reply.complete || response.socket?.end());
  });
  forwarded.on("error", (error: NodeJS.ErrnoException) => {
    request.resume();
    if (response.headersSent) return;
    const message = `turnlog tap got no answer from ${address.host} (${error.code})`;
    response.writeHead(502, { "content-type": "application/json" }).end(JSON.stringify({ error: { message } }));
  });
  response.on("close", () => response.writableFinished || forwarded.destroy());
  request.pipe(forwarded);
  return forwarded;
}
