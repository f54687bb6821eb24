import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import { SECOND } from "@/lib/time/units";
import type { Config } from "./config";
import { setHeaders } from "./request-headers";

/** Inside the 30 seconds that Kubernetes allows between SIGTERM and SIGKILL. */
const LONGEST_DRAIN = 25 * SECOND;

/** Starts listening, and returns what stops it once the requests in progress are answered. */
export async function listen(config: Config, handle: RequestListener): Promise<() => Promise<void>> {
  const { host, port } = config;
  // Longer than shippers and proxies keep an idle connection, so that it is never closed under their next request.
  const server = createServer({ keepAliveTimeout: 125 * SECOND }, (request, response) => {
    setHeaders(request, response, config);
    if (!server.listening) response.setHeader("connection", "close");
    handle(request, response);
  });
  await once(server.listen(port, host), "listening").catch((error: NodeJS.ErrnoException) => {
    if (error.code === "EADDRINUSE") throw new Error(`Port ${port} is taken on ${host}. Set PORT to a free one.`);
    throw new Error(`Cannot listen on ${host} port ${port} (${error.code}). Check TURNLOG_HOST and PORT.`);
  });

  return async () => {
    const idle = setInterval(() => server.closeIdleConnections(), 50);
    const overdue = setTimeout(() => server.closeAllConnections(), LONGEST_DRAIN);
    await once(server.close(), "close");
    clearInterval(idle);
    clearTimeout(overdue);
  };
}
