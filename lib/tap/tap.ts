import { createServer, type Server } from "node:http";
import type { Draft } from "@/lib/records/fields";
import { apiOf, upstreamAddress } from "./apis";
import { watchCall } from "./call";
import { forward } from "./forward";

/** A pass-through to `upstream` that gives `record` the turns of each model call as it begins. */
export function createTap(
  upstream: URL,
  record: (turns: Promise<Draft[]>) => void,
  warn: (message: string) => void,
): Server {
  // Agents idle between calls, and a connection closed under the next one would fail it.
  return createServer({ keepAliveTimeout: 0, requestTimeout: 0 }, (request, response) => {
    const address = upstreamAddress(upstream, request.url ?? "/");
    const forwarded = forward(request, response, address);
    const api = request.method === "POST" && apiOf(address);
    if (api) record(watchCall(api, { address, request, response, forwarded }, warn));
  });
}
