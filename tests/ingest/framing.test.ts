import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from "node:zlib";
import * as fc from "fast-check";
import snappy from "snappyjs";
import { describe, expect, test } from "vitest";
import { decompressed } from "@/lib/ingest/decompress";
import { framesOf } from "@/lib/ingest/frames";
import { csv } from "../formats/examples";
import { ndjson } from "../support/server";
import { ZSTD_SAMPLE } from "./zstd-sample";

async function framesIn(chunks: Iterable<Uint8Array>, encoding = "") {
  async function* body() {
    yield* chunks;
  }
  const frames = [];
  for await (const some of framesOf(decompressed(body(), encoding), {
    columns: new Set(),
    dates: undefined,
    warn() {},
  }))
    frames.push(...some);
  return frames;
}

function* inChunks(body: string | Uint8Array, size: number) {
  const bytes = Buffer.from(body);
  for (let start = 0; start < bytes.length; start += size) yield bytes.subarray(start, start + size);
}

const summaryOf = async (body) => (await framesIn([Buffer.from(body)])).map(({ line, kind }) => `${line} ${kind}`);

const FRAMINGS = {
  NDJSON: ndjson,
  "NDJSON from Windows": (records) => `\ufeff${ndjson(records).replaceAll("\n", "\r\n")}\r\n`,
  "UTF-16": (records) => Buffer.from(`\ufeff${ndjson(records)}`, "utf16le"),
  "an array": (records) => JSON.stringify(records),
  "an indented array": (records) => JSON.stringify(records, null, 2),
  "indented objects": (records) => records.map((record) => JSON.stringify(record, null, "\t")).join("\n"),
  "objects run together": (records) => records.map((record) => JSON.stringify(record)).join(""),
  "pino-http-send's logs": (records) => JSON.stringify({ logs: records }),
};

const COMPRESSIONS: [string, (bytes: Buffer) => Uint8Array][] = [
  ["", (bytes) => bytes],
  ["gzip", (bytes) => bytes],
  ["gzip", gzipSync],
  ["", (bytes) => Buffer.concat([gzipSync(bytes.subarray(0, 9)), gzipSync(bytes.subarray(9))])],
  ["deflate", deflateSync],
  ["deflate", deflateRawSync],
  ["", deflateSync],
  ["br", (bytes) => brotliCompressSync(bytes, { params: { 1: 1 } })],
  ["snappy", (bytes) => snappy.compress(bytes)],
  [
    "x-snappy-framed",
    (bytes) => {
      const block = snappy.compress(bytes);
      const header = Buffer.alloc(8);
      header.writeUIntLE(block.length + 4, 1, 3);
      return Buffer.concat([Buffer.from("\xff\x06\0\0sNaPpY", "latin1"), header, block]);
    },
  ],
];

test.each(Object.keys(FRAMINGS))(
  "%s gives the same records, however it is compressed and cut into chunks",
  async (name) => {
    const record = fc.record({
      id: fc.string({ unit: "grapheme" }),
      note: fc.constantFrom("}{", '"],\\', "a\nb"),
      tags: fc.constant({ a: [{}] }),
    });
    await fc.assert(
      fc.property(
        fc.array(record, { minLength: 1, maxLength: 25 }),
        fc.constantFrom(...COMPRESSIONS),
        fc.integer({ min: 1, max: 300 }),
        async (records, [encoding, compress], size) => {
          const frames = await framesIn(inChunks(compress(Buffer.from(FRAMINGS[name](records))), size), encoding);
          expect(frames.map(({ value }) => value)).toEqual(records);
        },
      ),
      { seed: 6, numRuns: 40 },
    );
  },
);

test("a table gives the same rows however it is cut into chunks", async () => {
  const rows = Array.from({ length: 60 }, (_, n) => ({ id: `${n}`, model: "模型", text: '"a\n""b"""' }));
  for (const size of [1, 7, 100, 10_000]) {
    const frames = await framesIn(inChunks(`Title\n${csv(rows)}`, size));
    expect(frames.map(({ line, value }) => [line, value])).toEqual(
      rows.map((row, n) => [3 + 2 * n, { ...row, text: 'a\n"b"' }]),
    );
  }
});

test("zstd is told by its first bytes, in one frame or several", async () => {
  const twice = Buffer.concat([ZSTD_SAMPLE.bytes, ZSTD_SAMPLE.bytes]);
  for (const size of [1, 50, 1000]) expect(await framesIn(inChunks(twice, size))).toHaveLength(2 * ZSTD_SAMPLE.turns);
});

describe("damage costs only what it touches", () => {
  test("a line cut anywhere leaves its neighbours whole", async () => {
    const line = JSON.stringify({ a: "x}", b: [1, { c: 2 }], d: { e: null } });
    for (let cut = 1; cut < line.length; cut++) {
      expect(await summaryOf([line, line.slice(0, cut), line, line].join("\n")), line.slice(0, cut)).toEqual([
        "1 json",
        "2 broken",
        "3 json",
        "4 json",
      ]);
    }
  });

  test.each([
    ['[{"a":1},{"a":oops},{"a":3}]', ["1 json", "2 broken", "3 json"]],
    ['[{"a":1},{"a":2},{"a"', ["1 json", "2 json", "3 broken"]],
    ['[INFO] started\n\n{"a":1}\n[2026-01-01] done', ["1 text", "3 json", "4 text"]],
  ])("%s", async (body, expected) => expect(await summaryOf(body)).toEqual(expected));

  test("gzip that is cut short keeps the lines before the cut", async () => {
    const bytes = gzipSync(ndjson(Array.from({ length: 20_000 }, (_, n) => ({ n }))));
    const frames = await framesIn([bytes.subarray(0, -2000)]);
    expect(frames.length).toBeGreaterThan(10_000);
    expect(frames.at(-1).problem).toContain("gzip data is damaged or cut short");
  });
});

describe("limits", () => {
  const mebibyte = (filling: string) => Buffer.alloc(2 ** 20, filling);

  test("a line over 64 MiB is refused, counted after decompression", async () => {
    const bomb = gzipSync(mebibyte("x"));
    await expect(framesIn(Array(65).fill(bomb))).rejects.toMatchObject({
      status: 413,
      message: expect.stringContaining("64 MiB"),
    });
  });

  test("a body over 256 MiB is refused", async () => {
    const blankLine = mebibyte(" ").fill("\n", 2 ** 20 - 1);
    await expect(framesIn(Array(257).fill(blankLine))).rejects.toMatchObject({
      status: 413,
      message: expect.stringContaining("256 MiB"),
    });
  });

  test("snappy and zstd that ask for too much memory are refused before they get it", async () => {
    await expect(framesIn([Buffer.from([0xff, 0xff, 0xff, 0xff, 0x07, 0])], "snappy")).rejects.toMatchObject({
      status: 413,
    });
    const gibibyteWindow = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0x00, 0xa0, 0x09, 0x00, 0x00, 0x78]);
    await expect(framesIn([gibibyteWindow])).rejects.toMatchObject({ status: 413 });
  });

  test("a value of millions of parts costs only its line, and an array of them is read element by element", async () => {
    const many = "[],".repeat(1_000_001);
    const frames = await framesIn([
      Buffer.from(`{"a":[${many}0]}\n{"b":1}\n[{"a":[${many.slice(0, 2e6 + 1)}0]},{"a":[${many.slice(0, 2e6 + 1)}0]}]`),
    ]);
    expect(frames.map(({ problem, kind }) => problem ?? kind)).toEqual([
      expect.stringContaining("over 2,000,000 values"),
      "json",
      "json",
      "json",
    ]);
    await expect(framesIn([Buffer.from(`ts,model,output_tokens\n${",".repeat(2_000_001)}`)])).rejects.toMatchObject({
      status: 413,
    });
  });

  test("an unknown compression is named", async () => {
    await expect(framesIn([Buffer.from("abc")], "lz4")).rejects.toMatchObject({ status: 415 });
  });
});
