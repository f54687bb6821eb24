import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { Failure, messageOf } from "@/lib/failure";

/** The body could not be read past some point. What came before it still counts. */
export class UnreadableBody extends Error {}

const GZIP_FIRST_BYTE = 0x1f;

/** A body's plain bytes. Gzip is told by its first byte, since senders label it in every way or not at all. */
export async function* decompressed(body: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const chunks = interruptible(body);
  const first = await chunks.next();
  if (first.done) return;
  async function* whole(): AsyncGenerator<Uint8Array> {
    yield first.value;
    yield* chunks;
  }
  if (first.value[0] !== GZIP_FIRST_BYTE) return yield* whole();
  try {
    yield* pipeline(whole(), createGunzip({ chunkSize: 64 * 1024 }), () => undefined);
  } catch (error) {
    throw error instanceof Failure
      ? error
      : new UnreadableBody(`the gzip data is damaged or cut short (${messageOf(error)})`);
  }
}

async function* interruptible(body: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  try {
    for await (const chunk of body) if (chunk.length > 0) yield chunk;
  } catch {
    throw new Failure(400, "The connection closed before the body was complete.");
  }
}
