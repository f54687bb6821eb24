import type { IncomingMessage } from "node:http";
import { PassThrough, type Transform } from "node:stream";
import { constants, createBrotliDecompress, createUnzip, createZstdDecompress } from "node:zlib";
import { assertMeasurable } from "./reply-reader";

// Flushing at the end yields what there is of a body that was cut.
const DECODERS = new Map<string, () => Transform>([
  ["identity", () => new PassThrough()],
  ["gzip", () => createUnzip({ finishFlush: constants.Z_SYNC_FLUSH })],
  ["deflate", () => createUnzip({ finishFlush: constants.Z_SYNC_FLUSH })],
  ["br", () => createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH })],
  ["zstd", () => createZstdDecompress({ finishFlush: constants.ZSTD_e_flush })],
]);

/** A decoded copy of a body that is being forwarded. It never slows the original, and ends however that ends. */
export async function* copyOf(message: IncomingMessage): AsyncGenerator<Buffer> {
  const encoding = message.headers["content-encoding"]?.toLowerCase() ?? "identity";
  const decoder = DECODERS.get(encoding)?.();
  if (!decoder) throw new Error(`it is encoded with ${encoding}`);
  message.on("data", (chunk) => decoder.destroyed || decoder.write(chunk)).on("close", () => decoder.end());
  let size = 0;
  for await (const chunk of decoder) {
    size += chunk.length;
    assertMeasurable(size);
    yield chunk;
  }
}
