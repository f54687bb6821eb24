import { once } from "node:events";
import type { Server } from "node:http";
import { SECOND } from "@/lib/time/units";

/** Inside the 30 seconds that Kubernetes allows between SIGTERM and SIGKILL. */
const LONGEST_DRAIN = 25 * SECOND;

/** Starts listening, and returns what stops it once the requests in progress are answered. */
export async function listenOn(
  server: Server,
  host: string,
  port: number,
  portSetting: string,
): Promise<() => Promise<void>> {
  await once(server.listen(port, host), "listening").catch(({ code }: NodeJS.ErrnoException) => {
    if (code === "EADDRINUSE") throw new Error(`Port ${port} is taken on ${host}. Set ${portSetting} to a free one.`);
    throw new Error(`Cannot listen on ${host} port ${port} (${code}).`);
  });
  server.prependListener(
    "request",
    (_request, response) => server.listening || response.setHeader("connection", "close"),
  );

  return async () => {
    const idle = setInterval(() => server.closeIdleConnections(), 50);
    const overdue = setTimeout(() => server.closeAllConnections(), LONGEST_DRAIN);
    await once(server.close(), "close");
    clearInterval(idle);
    clearTimeout(overdue);
  };
}

/** The handlers stay in place, since Ctrl-C arrives twice: from the terminal and again from npm. */
export function stopSignal(): Promise<unknown> {
  return new Promise((resolve) => process.on("SIGTERM", resolve).on("SIGINT", resolve));
}
