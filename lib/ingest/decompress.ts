import { pipeline, type Transform } from "node:stream";
import { setImmediate as letOthersRun } from "node:timers/promises";
import { createBrotliDecompress, createGunzip, createInflate, createInflateRaw } from "node:zlib";
import { Decompress as ZstdDecoder } from "fzstd";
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

/** A kibibyte of zstd can hold 32 MiB, so it is fed in slices that small. */
const ZSTD_SLICE = 1024;
/** The decoder moves its whole window for every block. Real senders stay far below this many bytes moved. */
const MOST_ZSTD_WORK = 2 ** 35;

async function* unzstd(chunks: Chunks): AsyncGenerator<Uint8Array> {
  const blocks: Uint8Array[] = [];
  let work = 0;
  const decoder: ZstdDecoder = new ZstdDecoder((block) => {
    // The library has no limit on the window that a frame may ask for, and no public way to see it.
    const window = (decoder as unknown as { s?: { w?: Uint8Array } }).s?.w?.length ?? 0;
    work += window;
    if (window > LARGEST_DOCUMENT || work > MOST_ZSTD_WORK) {
      throw new Failure(413, "The zstd window is too large for this body. Compress it at a lower level, or with gzip.");
    }
    blocks.push(block);
  });
  for await (const chunk of chunks) {
    for (let start = 0; start < chunk.length; start += ZSTD_SLICE) {
      decoder.push(chunk.subarray(start, start + ZSTD_SLICE));
      if (blocks.length === 0) continue;
      yield* blocks.splice(0);
      await letOthersRun();
    }
  }
  decoder.push(new Uint8Array(), true);
  yield* blocks;
}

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
  for (let start = 0; start < body.length; ) {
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
  zstd: unzstd,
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
    throw new UnreadableBody(`the ${compression} data is damaged or cut short (${messageOf(error)})`);
  }
}
