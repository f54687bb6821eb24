import { expect, test } from "vitest";
import { Random } from "@/lib/demo/random";
import { judgeOf } from "@/lib/queries/windows/judged-cells";
import { Declarations } from "@/lib/records/declarations";
import { MINUTE } from "@/lib/time/units";

const NOWHERE = { service: "s", env: "", model: "", instance: "", route: "", version: "" };
const WEIGHTS = { model: 8, instance: 4, route: 2, version: 1, env: 0 };
const startup = (index, ts, fields) => ({
  ...NOWHERE,
  type: "startup",
  ts,
  id: String(index).padStart(6, "0"),
  context_window: 128_000,
  ...fields,
});

/** The rule as the docs give it, with no index. */
function naiveDeclaring(lines, place, ts) {
  const fitting = lines.filter(
    (line) => line.ts <= ts && Object.keys(WEIGHTS).every((name) => !line[name] || line[name] === place[name]),
  );
  const latest = Math.max(...fitting.map((line) => line.ts));
  const weigh = (line) => Object.entries(WEIGHTS).reduce((sum, [name, weight]) => sum + (line[name] ? weight : 0), 0);
  return fitting
    .filter((line) => line.ts >= latest - 5 * MINUTE)
    .sort((a, b) => weigh(b) - weigh(a) || b.ts - a.ts || b.id.localeCompare(a.id))[0];
}

test.each([5, 40, 600])("among %i startups, the one in force is the one that a plain search finds", (length) => {
  const random = new Random(length);
  const below = (bound) => Math.floor(random.fraction() * bound);
  const place = () =>
    Object.fromEntries(Object.keys(WEIGHTS).map((name) => [name, ["", "", "a", "b", `c${below(30)}`][below(5)]]));
  const lines = Array.from({ length }, (_, index) => startup(index, below(40) * MINUTE, place()));
  const declarations = new Declarations(lines);
  for (let asked = 0; asked < 500; asked++) {
    const [where, ts] = [{ ...NOWHERE, ...place() }, below(45) * MINUTE];
    expect(declarations.declaring("context_window", where, ts)).toEqual(naiveDeclaring(lines, where, ts));
  }
});

/** How often the startups' fields are read to judge a turn after each of them. */
function countLooks(length, ofStartup, ofTurn) {
  let looks = 0;
  const counting = { get: (line, name) => ++looks && line[name] };
  const lines = Array.from({ length }, (_, index) => new Proxy(startup(index, 10 * index, ofStartup(index)), counting));
  const declarations = new Declarations(lines);
  for (let index = 0; index < length; index++) {
    const cell = { ...NOWHERE, model: "m", runtime: 32_000, own_declared: null, ...ofTurn(index) };
    expect(judgeOf(cell, declarations)(10 * index + 5).mismatched).toBe(true);
  }
  return looks;
}

const none = () => ({});
const each = (field) => (index) => ({ [field]: `${field}-${index}` });

test.each([
  ["that names no instance", none, none],
  ["whose turns alone name instances", none, each("instance")],
  ["that names instances", each("instance"), each("instance")],
  ["with ids in its routes", each("route"), each("route")],
  ["with ids in its versions", each("version"), each("version")],
])("a fleet %s, with a startup for each turn, takes work in step with its size", (_, ofStartup, ofTurn) => {
  expect(countLooks(2000, ofStartup, ofTurn)).toBeLessThan(15 * countLooks(200, ofStartup, ofTurn));
});
