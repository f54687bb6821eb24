import { beforeAll, expect, test, vi } from "vitest";
import { Random } from "@/lib/demo/random";
import { KeptTurns } from "@/lib/queries/findings/kept/kept-turns";
import { readSeries } from "@/lib/queries/findings/series";
import { intersection } from "@/lib/queries/findings/spans";
import { timelineOf } from "@/lib/queries/findings/timeline";
import { datasetOf } from "@/lib/server/app";
import { DAY, floorTo, HOUR, MINUTE, NO_END } from "@/lib/time/units";
import { openTestApp } from "../support/app";
import { sendRecords } from "../support/send-records";
import { rollUp, SEED } from "./world";

const app = await openTestApp();
const random = new Random(SEED, "kept turns");
const FROM = floorTo(Date.now(), DAY) - 7 * DAY;
const ALL = { from: FROM, to: FROM + 4 * DAY };
const limits = { general: { short_cut_share: 0.5, overflow_share: 0.5 }, services: {} };

/** Some turns share a time, which must not make them one. */
const makeTurn = (index: number) => ({
  id: `turn-${index}`,
  ts: FROM + random.between(0, (4 * DAY) / MINUTE - 1) * MINUTE + random.pick([0, 0, 31_234]),
  service: "app",
  route: random.pick(["a", "b"]),
  model: "m",
  user: random.chance(0.9) ? `u-${random.between(1, 300)}` : undefined,
  billing: random.pick(["free", "paid"]),
  stop_reason: random.chance(0.3) ? "length" : "stop",
  input_tokens: 100,
  output_tokens: random.pick([500, 900]),
  text_length: 2000,
  cost_usd: random.between(1, 99) / 1000,
});
const records = Array.from({ length: 3000 }, (_, index) => makeTurn(index));

/** Each set, with the test that picks its turns from the records. */
let sets = [];

const randomSpan = () => {
  const [from, to] = [random.between(ALL.from, ALL.to), random.between(ALL.from, ALL.to)].sort((a, b) => a - b);
  return { from, to };
};
const clip = (all, range) =>
  all.map((set) => ({ ...set, span: intersection(set.span, range) })).filter(({ span }) => span.from < span.to);

function countNaively(group) {
  const turns = records.filter((turn) =>
    group.some(
      ({ span, places, holds }) =>
        turn.ts >= span.from &&
        turn.ts < span.to &&
        places.some(({ place }) => place.route === turn.route) &&
        holds(turn),
    ),
  );
  return {
    turns: turns.length,
    users: new Set(turns.flatMap(({ user }) => user ?? [])).size,
    dollars: expect.closeTo(
      turns.reduce((sum, { cost_usd }) => sum + cost_usd, 0),
      8,
    ),
  };
}

beforeAll(async () => {
  await sendRecords(app, records);
  await rollUp(app);
  const data = await datasetOf(app);
  const places = await readSeries(data, await timelineOf(data, { ...ALL, filters: {} }, ALL.to));
  const [first] = places;
  const gap = { ...randomSpan(), place: first.key };
  const isCut = (turn) => turn.stop_reason === "length";
  const isInGap = ({ ts, route }) => route === first.place.route && ts >= gap.from && ts < gap.to;
  const late = { from: FROM + 5 * HOUR + 7 * MINUTE, to: ALL.to };
  sets = [
    { rule: { among: "turns" }, filters: { billing: ["free"] }, span: late, holds: (turn) => turn.billing === "free" },
    { rule: { among: "faults", except: [gap] }, span: ALL, holds: (turn) => isCut(turn) && !isInGap(turn) },
    { rule: { among: "faults", output_below: 600 }, holds: (turn) => isCut(turn) && turn.output_tokens < 600 },
    { rule: { among: "turns", output_tokens: 900 }, places: [first], holds: (turn) => turn.output_tokens === 900 },
  ].map((set) => ({ filters: {}, limits, places, span: randomSpan(), ...set }));
});

test("any range of any sets is counted with each turn and user once, and needs no query once it is kept", async () => {
  const count = await new KeptTurns(() => datasetOf(app)).counterFor(sets);
  await count([sets, ...sets.map((set) => [set])], { range: ALL, readsLatest: true });
  using query = vi.spyOn(app.store.engine, "query");
  for (let round = 0; round < 200; round++) {
    const range = randomSpan();
    const group = clip(
      sets.filter(() => random.chance(0.6)),
      range,
    );
    expect(await count([group], { range, readsLatest: true })).toMatchObject([
      { ...countNaively(group), onlyLatest: false },
    ]);
  }
  expect(query).not.toHaveBeenCalled();
});

test("past the raw rows that it may read, turns and dollars stay exact, and users are a least", async () => {
  const count = await new KeptTurns(() => datasetOf(app), 100).counterFor(sets);
  for (let round = 0; round < 8; round++) {
    const range = { from: FROM + random.between(0, 10 * HOUR), to: ALL.to - random.between(0, DAY) };
    const group = clip(sets.slice(0, 1), range);
    const [counted] = await count([group], { range, readsLatest: round % 2 === 0 });
    const { users, ...sums } = countNaively(group);
    expect(counted).toMatchObject({ ...sums, onlyLatest: true });
    expect(counted.users).toBeLessThan(users);
  }
});

test("a late turn is in the next counter's counts", async () => {
  const kept = new KeptTurns(() => datasetOf(app));
  const groups = sets.map((set) => [set]);
  const countAll = async () =>
    (await kept.counterFor(sets))(groups, { range: { from: 0, to: NO_END }, readsLatest: true });
  await countAll();
  const late = Array.from({ length: 50 }, (_, index) => makeTurn(records.length + index));
  records.push(...late);
  await sendRecords(app, late);
  expect(await countAll()).toMatchObject(groups.map(countNaively));
});
