import { pipeline, type Transform } from "node:stream";
import {
  constants,
  createBrotliDecompress,
  createGunzip,
  createInflate,
  createInflateRaw,
  createZstdDecompress,
} from "node:zlib";
import snappy from "snappyjs";
import { Failure, isFailure, messageOf } from "@/lib/failure";
import { documentTooLarge, HeldBytes, LARGEST_DOCUMENT, wholeOf } from "./limits";
import { peek } from "./peek";

/** The body could not be read past some point. What came before it still counts. */
export class UnreadableBody extends Error {}

type Chunks = AsyncIterable<Uint8Array>;

function through(create: (options: { chunkSize: number }) => Transform): (chunks: Chunks) => Chunks {
  return (chunks) => pipeline(chunks, create({ chunkSize: 64 * 1024 }), () => undefined);
}

/** A frame may ask for a window of any size, which the decoder would have to hold. */
const ZSTD_LIMITS = { [constants.ZSTD_d_windowLogMax]: Math.log2(LARGEST_DOCUMENT) };

function snappyBlock(block: Uint8Array): Uint8Array {
  try {
    return snappy.uncompress(block, LARGEST_DOCUMENT);
  } catch (error) {
    throw messageOf(error).includes("too big") ? documentTooLarge() : error;
  }
}

const SNAPPY_COMPRESSED = 0;
const SNAPPY_PLAIN = 1;
const SNAPPY_FRAMED = Buffer.from("\xff\x06\0\0sNaPpY", "latin1");

async function* unsnappy(chunks: Chunks): AsyncGenerator<Uint8Array> {
  const held = new HeldBytes();
  const body = await wholeOf(chunks, held).finally(() => held.set(0));
  if (!startsWith(body, SNAPPY_FRAMED)) return yield snappyBlock(body);
  // Each frame is a type, a length of three bytes, a checksum of four, and the data.
  for (let start = 0; start < body.length;) {
    const end = start + 4 + body.readUIntLE(start + 1, 3);
    if (end > body.length) throw new Error("unexpected end");
    if (body[start] === SNAPPY_COMPRESSED) yield snappyBlock(body.subarray(start + 8, end));
    if (body[start] === SNAPPY_PLAIN) yield body.subarray(start + 8, end);
    start = end;
  }
}

const DECODERS = {
  gzip: through(createGunzip),
  zlib: through(createInflate),
  deflate: through(createInflateRaw),
  brotli: through(createBrotliDecompress),
  zstd: through((options) => createZstdDecompress({ ...options, params: ZSTD_LIMITS })),
  snappy: unsnappy,
};

function startsWith(bytes: Uint8Array, prefix: ArrayLike<number>): boolean {
  return Array.from(prefix).every((byte, index) => bytes[index] === byte);
}

/** Senders label their compression in every way or not at all, so the first bytes decide wherever they can. */
function compressionOf(head: Buffer, encoding: string): keyof typeof DECODERS | undefined {
  if (startsWith(head, [0x1f, 0x8b])) return "gzip";
  if (startsWith(head, [0x28, 0xb5, 0x2f, 0xfd])) return "zstd";
  if (startsWith(head, SNAPPY_FRAMED) || encoding.includes("snappy")) return "snappy";
  if (encoding === "deflate" || encoding === "zlib") {
    const hasZlibHeader = head.length >= 2 && ((head[0] ?? 0) & 0x0f) === 8 && head.readUInt16BE() % 31 === 0;
    return hasZlibHeader ? "zlib" : "deflate";
  }
  if ([0x01, 0x9c, 0xda].some((level) => startsWith(head, [0x78, level]))) return "zlib";
  if (encoding === "br") return "brotli";
  if (/^(?:|identity|none|(?:x-)?gzip|zstd|utf-?8)$/.test(encoding)) return undefined;
  throw new Failure(415, "That Content-Encoding is not supported. Use gzip, deflate, zstd, snappy or none.");
}

/** A body's plain bytes. `encoding` is its Content-Encoding. */
export async function* decompressed(body: Chunks, encoding = ""): AsyncGenerator<Uint8Array> {
  const [head, whole] = await peek(body, SNAPPY_FRAMED.length);
  if (head.length === 0) return;
  const compression = compressionOf(head, encoding.trim().toLowerCase());
  if (compression === undefined) return yield* whole;
  try {
    yield* DECODERS[compression](whole);
  } catch (error) {
    if (isFailure(error)) throw error;
    if ((error as NodeJS.ErrnoException).code === "ZSTD_error_frameParameter_windowTooLarge") {
      throw new Failure(413, "The zstd window is too large for this body. Compress it at a lower level, or with gzip.");
    }
    throw new UnreadableBody(`the ${compression} data is damaged or cut short (${messageOf(error)})`);
  }
}
