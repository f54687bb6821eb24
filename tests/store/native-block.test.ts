import * as fc from "fast-check";
import { expect, test } from "vitest";
import { nativeBlock } from "@/lib/store/native-block";
import { sql } from "@/lib/store/sql";
import { openTestApp } from "../support/app";

const { engine } = (await openTestApp()).store;
const { data: columns } = await engine.query(sql`DESCRIBE turns`);

// Lengths on both sides of 128 bytes, where a string's prefix grows.
const text = fc.oneof(fc.string({ unit: "binary", maxLength: 60 }), fc.string({ minLength: 126, maxLength: 130 }));
const absentOr = (arbitrary) => fc.option(arbitrary, { nil: undefined });
const asText = (value) => value ?? "";
const asNumber = (value) => value ?? null;

/** For each type, its values and how the engine shows them. */
const TYPES = {
  String: [absentOr(text), asText],
  "LowCardinality(String)": [absentOr(text), asText],
  Bool: [fc.boolean(), Boolean],
  UInt32: [fc.nat(), Number],
  UInt64: [fc.maxSafeNat(), Number],
  "Nullable(UInt32)": [absentOr(fc.nat()), asNumber],
  "Nullable(Float64)": [absentOr(fc.double({ min: 0, max: 1e12, noNaN: true })), asNumber],
  "DateTime64(3, 'UTC')": [
    fc.integer({ min: Date.UTC(2026, 0, 1), max: Date.UTC(2026, 0, 3) }),
    (time) => new Date(time).toISOString().slice(0, -1).replace("T", " "),
  ],
  "Map(LowCardinality(String), UInt32)": [
    absentOr(fc.dictionary(fc.stringMatching(/^[a-z]{1,12}$/), fc.nat(), { maxKeys: 4, noNullPrototype: true })),
    (counts) => counts ?? {},
  ],
  "Map(LowCardinality(String), LowCardinality(String))": [
    absentOr(fc.array(fc.tuple(text, text), { maxLength: 4 })),
    (pairs) => Object.fromEntries(pairs ?? []),
  ],
};

const anyRow = fc.record(Object.fromEntries(columns.map(({ name, type }) => [name, TYPES[type][0]])));

async function expectRoundTrip(service, drawn): Promise<void> {
  const rows = drawn.map((row, index) => ({ ...row, service, id: String(index).padStart(6, "0") }));
  await engine.insert(
    "turns",
    nativeBlock(columns, rows.length, (name) => rows.map((row) => row[name])),
  );
  const { data } = await engine.query(sql`SELECT * FROM turns WHERE service = ${service} ORDER BY id`);
  const shown = (row) => Object.fromEntries(columns.map(({ name, type }) => [name, TYPES[type][1](row[name])]));
  expect(data).toEqual(rows.map(shown));
}

test.each([1, 2, 127, 128, 400])("the engine reads back %i rows of every column type", async (numRuns) =>
  expectRoundTrip(`rows-${numRuns}`, await fc.sample(anyRow, { seed: numRuns, numRuns })),
);

test("a block in which nothing optional is given", () =>
  expectRoundTrip("bare", [{ ts: Date.UTC(2026, 0, 1), revision: 1, attempt: 1, judged: false }]));

test("a type with no encoder is refused", () => {
  expect(() => nativeBlock([{ name: "at", type: "Date" }], 0, () => [])).toThrow("No encoder for at of type Date");
});
