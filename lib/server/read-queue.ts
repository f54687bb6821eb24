import type { IncomingMessage, ServerResponse } from "node:http";
import { clientLeft, inLane } from "@/lib/store/lanes";
import { SECOND } from "@/lib/time/units";

/** Reads that are running or waiting for a session. More would wait for longer than anyone stays. */
export const MOST_READS = 200;

/** A client that takes none of its answer for this long is cut off. */
const LONGEST_STALL = 30 * SECOND;

/** What needs no session that a read could hold. */
const NEVER_QUEUED = /^\/(api\/health(\?|$)|_next\/)/;

type Listener = (request: IncomingMessage, response: ServerResponse) => void;

function refuse(request: IncomingMessage, response: ServerResponse): void {
  const message = "Too many reads are waiting. Try again in a moment; records are still being stored.";
  const isPage = request.headers.accept?.includes("text/html");
  response.writeHead(503, {
    "retry-after": "2",
    "cache-control": "no-store",
    "content-type": isPage ? "text/plain; charset=utf-8" : "application/json",
  });
  response.end(isPage ? message : JSON.stringify({ error: { message } }));
}

/** Bounds the reads in progress, and cancels those whose client has left or stalled. Writes pass straight through. */
export function queueReads(handle: Listener, longestStall: number = LONGEST_STALL): Listener {
  let reads = 0;
  return (request, response) => {
    const isRead = (request.method === "GET" || request.method === "HEAD") && !NEVER_QUEUED.test(request.url ?? "");
    if (!isRead) return handle(request, response);
    if (reads >= MOST_READS) return refuse(request, response);

    reads++;
    const left = new AbortController();
    const { socket } = request;
    let hasEnded = false;
    const end = (): void => {
      if (hasEnded) return;
      hasEnded = true;
      socket.off("close", end);
      reads--;
      if (!response.writableEnded) left.abort(clientLeft());
    };
    // A response that waits behind another on its connection never closes by itself.
    socket.once("close", end);
    response.once("close", end);
    // A connection is also quiet while its answer is being worked out, and then nothing waits to be sent.
    response.setTimeout(longestStall, () => socket.writableLength > 0 && socket.destroy());
    inLane("requests", () => handle(request, response), left.signal);
  };
}
