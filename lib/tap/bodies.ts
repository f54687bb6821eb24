import type { IncomingMessage } from "node:http";
import { PassThrough, type Transform } from "node:stream";
import { buffer } from "node:stream/consumers";
import { constants, createBrotliDecompress, createUnzip, createZstdDecompress } from "node:zlib";
import { createParser } from "eventsource-parser";
import { objectOf, unquoted } from "@/lib/formats/json";
import { STREAMED_REPLIES } from "@/lib/formats/providers/streams";
import type { JsonObject } from "@/lib/records/types";
import type { Api } from "./apis";

/** A larger body is still forwarded whole, but is not measured. */
const LARGEST_MEASURED = 64 * 2 ** 20;

// Flushing at the end yields what there is of a body that was cut.
const DECODERS = new Map<string, () => Transform>([
  ["identity", () => new PassThrough()],
  ["gzip", () => createUnzip({ finishFlush: constants.Z_SYNC_FLUSH })],
  ["deflate", () => createUnzip({ finishFlush: constants.Z_SYNC_FLUSH })],
  ["br", () => createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH })],
  ["zstd", () => createZstdDecompress({ finishFlush: constants.ZSTD_e_flush })],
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

export interface Reply {
  /** As much as came, in its unstreamed shape. */
  body: JsonObject;
  streamed: boolean;
  /** When a stream first brought something that the model generated. */
  firstTokenAt?: number;
}

/** Gemini's OpenAI-style route puts an error in a list. */
export function parseBody(text: string): JsonObject {
  return objectOf([unquoted(text)].flat()[0]);
}

/** Tells JSON from a stream by the first character, since some backends send no `Content-Type`, or the wrong one. */
export async function readReply(api: Api, response: IncomingMessage): Promise<Reply> {
  const stream = STREAMED_REPLIES[api]();
  let streamed = response.headers["content-type"]?.includes("text/event-stream") ?? false;
  let firstTokenAt: number | undefined;
  const parser = createParser({
    onEvent({ data }) {
      streamed = true;
      if (stream.take(objectOf(unquoted(data)))) firstTokenAt ??= Date.now();
    },
  });
  const decoder = new TextDecoder();
  let opening: string | undefined;
  let json = "";
  for await (const chunk of copyOf(response)) {
    const text = decoder.decode(chunk, { stream: true });
    opening ??= text.trimStart()[0];
    if (opening === "{" || opening === "[") json += text;
    else parser.feed(text);
  }
  parser.feed("\n\n");
  return json === "" && streamed
    ? { body: stream.body(), streamed, firstTokenAt }
    : { body: parseBody(json), streamed: false };
}
