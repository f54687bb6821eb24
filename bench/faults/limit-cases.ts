import { LARGEST_BODY, LARGEST_DOCUMENT } from "@/lib/ingest/limits";

export interface LimitCase {
  name: string;
  body(): Buffer;
  gzip?: boolean;
  path?: string;
  headers?: Record<string, string>;
  /** How many connections send it. */
  atOnce?: number;
  expected: number[];
}

const MARGIN = 2 ** 16;
const TURN = '{"model":"gpt-4o","stop_reason":"stop","output_tokens":9}';

const withPrompt = (size: number): string => `${TURN.slice(0, -1)},"prompt":"${"x".repeat(size)}"}`;
const repeated = (unit: string, size: number): Buffer => Buffer.alloc(size - (size % unit.length), unit);
const array = (element: string): Buffer =>
  Buffer.from(`[${repeated(`${element},`, LARGEST_DOCUMENT - MARGIN)}${element}]`);

/** A zstd frame of run-length blocks, each four bytes that stand for 128 KiB of "x". */
function zstdBomb(windowLog: number): Buffer {
  const header = [0x28, 0xb5, 0x2f, 0xfd, 0, (windowLog - 10) << 3];
  return Buffer.concat([Buffer.from(header), Buffer.alloc(4 * 2 ** 16, Buffer.from([0x02, 0x00, 0x10, 0x78]))]);
}

const OTLP = { path: "/v1/traces", headers: { "content-type": "application/x-protobuf" } };

/** Each stated limit, from just under and from over. */
export const LIMIT_CASES: readonly LimitCase[] = [
  {
    name: "Lines, just under 256 MiB",
    body: () => repeated(`${withPrompt(900)}\n`, LARGEST_BODY - MARGIN),
    expected: [200],
  },
  {
    name: "Lines, over 256 MiB once unzipped",
    body: () => repeated(`${withPrompt(9000)}\n`, 2 * LARGEST_BODY),
    gzip: true,
    expected: [413],
  },
  {
    name: "One line, just under 64 MiB",
    body: () => Buffer.from(withPrompt(LARGEST_DOCUMENT - MARGIN)),
    expected: [200],
  },
  { name: "One line, over 64 MiB", body: () => Buffer.from(withPrompt(LARGEST_DOCUMENT + MARGIN)), expected: [413] },
  { name: "An array of turns, just under 64 MiB", body: () => array(withPrompt(300)), expected: [200] },
  { name: "An array of empty objects, just under 64 MiB", body: () => array("{}"), gzip: true, expected: [200, 413] },
  {
    name: "A document of short lines, over 64 MiB",
    body: () => Buffer.from(`[\n${repeated('{"a":1},\n', 2 * LARGEST_DOCUMENT)}`),
    gzip: true,
    expected: [413],
  },
  {
    name: "Eight lines of 60 MiB at once",
    body: () => Buffer.from(withPrompt(60 * 2 ** 20)),
    atOnce: 8,
    expected: [200, 503],
  },
  {
    name: "5,000 turns on each of 100 connections",
    body: () => Buffer.from(`${TURN}\n`.repeat(5000)),
    atOnce: 100,
    expected: [200, 503],
  },
  { name: "zstd that unpacks to 8 GiB", body: () => zstdBomb(17), expected: [413] },
  { name: "zstd that asks for a window of 1 GiB", body: () => zstdBomb(30), expected: [413] },
  {
    name: "snappy that claims 2 GiB",
    body: () => Buffer.from([0xff, 0xff, 0xff, 0xff, 0x07, 0, 0]),
    headers: { "content-encoding": "snappy" },
    expected: [413],
  },
  {
    name: "OTLP of empty messages, just under 64 MiB",
    ...OTLP,
    body: () => repeated("\x0a\x00", LARGEST_DOCUMENT - MARGIN),
    expected: [200, 413],
  },
  { name: "OTLP, over 64 MiB", ...OTLP, body: () => repeated("\x0a\x00", LARGEST_DOCUMENT + MARGIN), expected: [413] },
];
