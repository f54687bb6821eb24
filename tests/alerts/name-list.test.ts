import * as fc from "fast-check";
import { expect, test } from "vitest";
import { PREFERENCES_INPUT } from "@/lib/alerts/channel-input";
import { readNames, writeNames } from "@/lib/alerts/name-list";

const anyText = fc.string({
  unit: fc.oneof(fc.constantFrom(...'",， \\un\n'), fc.string({ unit: "binary", maxLength: 1 })),
});

test.each([
  ["prod, staging，测试,", ["prod", "staging", "测试"]],
  ['"", prod', ["", "prod"]],
  ['"a, b" , 5" disk', ["a, b", '5" disk']],
  [" , ", []],
])("the field %j names %j", (text, names) => {
  expect(PREFERENCES_INPUT.parse({ env: text }).env).toEqual(names);
});

test("a filter that is shown in a form and saved again is the same filter", async () => {
  const property = fc.property(fc.array(anyText), (given) => {
    const { env } = PREFERENCES_INPUT.parse({ env: given });
    expect(PREFERENCES_INPUT.parse({ env: writeNames(env) }).env).toEqual(env);
  });
  await fc.assert(property, { seed: 3, numRuns: 500 });
});

test("any text is read as names", async () => {
  await fc.assert(
    fc.property(anyText, (text) => readNames(text).every((name) => typeof name === "string")),
    { seed: 3, numRuns: 1000 },
  );
});
