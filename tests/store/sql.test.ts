import * as fc from "fast-check";
import { expect, test } from "vitest";
import { allOf, anyOf, identifier, isAmong, manyTexts, sql, textOf } from "@/lib/store/sql";
import { openTestApp } from "../support/app";

const { engine } = (await openTestApp()).store;
const resultOf = async (expression) => (await engine.query(sql`SELECT ${expression} AS value`)).data[0].value;

test("any text comes back from the engine as it went in", async () => {
  const awkward = [
    "'",
    "\\",
    "\0",
    "\n",
    "`",
    '"',
    "--",
    "/*",
    "$$",
    "{a:String}",
    "\\x41",
    ";",
    "%",
    "’",
    "😀",
    "\ud800",
    "a",
  ];
  const unit = fc.oneof(fc.constantFrom(...awkward), fc.string({ unit: "binary", maxLength: 2 }));
  const texts = await fc.sample(fc.string({ unit }), { seed: 1, numRuns: 3000 });
  expect(await resultOf(texts)).toEqual(texts.map((text) => text.toWellFormed()));
  expect(await resultOf(manyTexts(texts))).toEqual(texts.map((text) => text.toWellFormed()));
});

test("numbers keep their value, and a minus sign starts no comment", async () => {
  const numbers = [0, -1, 0.1, 1e-7, 1.5e21, 2 ** 53 - 1];
  for (const number of numbers) expect(await resultOf(number)).toBe(number);
  expect(await resultOf(sql`5 -${-1}`)).toBe(6);
  expect(() => textOf(Number.NaN)).toThrow(RangeError);
});

test("only plain names are identifiers", () => {
  expect(textOf(identifier("stop_reason"))).toBe("`stop_reason`");
  for (const name of ["", "a b", "a`", "1a", "tag.x", "a\n"]) expect(() => identifier(name)).toThrow(RangeError);
});

test("conditions keep their own brackets, and empty lists mean what they should", async () => {
  const holds = (condition) => resultOf(sql`toBool(${condition})`);
  expect(await holds(allOf([sql`1 OR 0`, sql`0`, undefined, false]))).toBe(false);
  expect(await holds(sql`NOT ${anyOf([sql`0`, sql`1`])}`)).toBe(false);
  expect([await holds(allOf([])), await holds(anyOf([])), await holds(isAmong(["a"], []))]).toEqual([
    true,
    false,
    false,
  ]);
});
