import type { IncomingMessage } from "node:http";
import { PassThrough, type Transform } from "node:stream";
import { buffer } from "node:stream/consumers";
import { constants, createBrotliDecompress, createUnzip } from "node:zlib";
import { createParser } from "eventsource-parser";
import { objectOf, unquoted } from "@/lib/formats/json";
import type { JsonObject } from "@/lib/records/types";
import type { Api } from "./apis";
import { STREAMED_REPLIES } from "./streams";

/** A larger body is still forwarded whole, but is not measured. */
const LARGEST_MEASURED = 64 * 2 ** 20;

// Flushing at the end yields what there is of a body that was cut.
const DECODERS = new Map<string, () => Transform>([
  ["identity", () => new PassThrough()],
  ["gzip", () => createUnzip({ finishFlush: constants.Z_SYNC_FLUSH })],
  ["deflate", () => createUnzip({ finishFlush: constants.Z_SYNC_FLUSH })],
  ["br", () => createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH })],
]);

/** A decoded copy of a body that is being forwarded. It never slows the original, and ends however that ends. */
async function* copyOf(message: IncomingMessage): AsyncGenerator<Buffer> {
  const encoding = message.headers["content-encoding"]?.toLowerCase() ?? "identity";
  const decoder = DECODERS.get(encoding)?.();
  if (!decoder) throw new Error(`it is encoded with ${encoding}`);
  message.on("data", (chunk) => decoder.destroyed || decoder.write(chunk)).on("close", () => decoder.end());
  let size = 0;
  for await (const chunk of decoder) {
    size += chunk.length;
    if (size > LARGEST_MEASURED) throw new Error(`it is over ${LARGEST_MEASURED / 2 ** 20} MiB`);
    yield chunk;
  }
}

export function requestBody(request: IncomingMessage): Promise<Buffer> {
  return buffer(copyOf(request));
}

export function isStream({ headers }: IncomingMessage): boolean {
  return headers["content-type"]?.includes("text/event-stream") ?? false;
}

/** As much of the reply as came, in its unstreamed shape. */
export async function replyBody(api: Api, response: IncomingMessage): Promise<JsonObject> {
  if (!isStream(response)) return objectOf(unquoted((await buffer(copyOf(response))).toString()));
  const reply = STREAMED_REPLIES[api]();
  const parser = createParser({ onEvent: ({ data }) => reply.take(objectOf(unquoted(data))) });
  const text = new TextDecoder();
  for await (const chunk of copyOf(response)) parser.feed(text.decode(chunk, { stream: true }));
  parser.feed("\n\n");
  return reply.body();
}
