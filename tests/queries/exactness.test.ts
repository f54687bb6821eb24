import { expect, test } from "vitest";
import { Random } from "@/lib/demo/random";
import { splitOf } from "@/lib/queries/breakdown";
import { cost } from "@/lib/queries/cost";
import { outputLengths } from "@/lib/queries/output-lengths";
import { readParameters } from "@/lib/queries/parameters";
import { recovery } from "@/lib/queries/recovery";
import { truncation } from "@/lib/queries/truncation";
import { readTurnSearch } from "@/lib/queries/turn-search";
import { listTurns } from "@/lib/queries/turns";
import { windows } from "@/lib/queries/windows/windows";
import { RollupBuilder } from "@/lib/store/rollups/builder";
import { TOTALS } from "@/lib/store/rollups/definitions";
import { planRead } from "@/lib/store/rollups/plan";
import { sweepPieces } from "@/lib/store/rollups/sweep";
import { onEachShard } from "@/lib/store/shards";
import { sql } from "@/lib/store/sql";
import { DAY, floorTo, MINUTE, NO_END } from "@/lib/time/units";
import { openTestApp } from "../support/app";
import { breakdownDifferences, differences } from "../support/differences";
import { naiveOwed, withActionUsers } from "../support/naive-actions";
import { naiveCost, naivelyPriced } from "../support/naive-cost";
import { groupedBy, naiveStore, selected } from "../support/naive-records";
import { naiveLengths, naiveRecovery, naiveTruncation } from "../support/naive-truncation";
import { naiveWindows } from "../support/naive-windows";
import { RandomHistory } from "../support/random-history";
import { sendRecords } from "../support/send-records";

const SEEDS = Array.from({ length: Number(process.env.TURNLOG_TEST_SEEDS ?? 4) }, (_, seed) => seed);
const STATUS_ORDER = ["mismatch", "resolved", "undeclared", "unobserved", "match"];

const app = await openTestApp();
const { store } = app;

function windowDifferences(rows, expected): string[] {
  const byPlace = (some) =>
    Object.fromEntries(
      groupedBy(some, (row) => [row.env, row.service, row.route, row.provider, row.model, row.instance]),
    );
  const order = STATUS_ORDER.flatMap((status) => expected.filter((row) => row.status === status).map(() => status));
  return differences({ ...byPlace(rows), order: rows.map((row) => row.status) }, { ...byPlace(expected), order });
}

const KINDS = {
  judged: (turn) => turn.judged,
  retry: (turn) => turn.attempt > 1,
  recovered: (turn) => turn.fate === "recovered",
  broke_again: (turn) => turn.fate === "broke_again",
  undelivered: (turn) => turn.fate === "undelivered",
  unpriced: (turn) => turn.dollars === null,
  partial: (turn) => turn.partial,
  undiscounted: (turn) => turn.undiscounted,
};

async function listDifferences(data, selection, turns, random): Promise<string[]> {
  const only = random.chance(0.5) ? random.pick(Object.keys(KINDS)) : undefined;
  const expected = turns.filter(KINDS[only] ?? (() => true)).reverse();
  const pageSize = Math.ceil((expected.length + 1) / random.between(1, 3));
  const listed = [];
  for (let cursor = ""; cursor !== null;) {
    const search = readTurnSearch(new URLSearchParams({ cursor, ...(only && { only }) }));
    const page = await listTurns(data, selection, search, pageSize);
    listed.push(...page.turns);
    cursor = page.next;
  }
  const shown = ({
    ts,
    tags,
    dollars,
    partial,
    undiscounted,
    extra_usage,
    cut,
    broken,
    fate,
    action,
    rank,
    priceable,
    ...fields
  }) => ({
    ...Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, value ?? null])),
    ts: new Date(ts).toISOString(),
    tags,
    extra_usage: extra_usage ?? {},
    cost_usd: dollars,
    cost_partial: partial,
  });
  return differences(listed, expected.map(shown), `only=${only}`);
}

async function expectExactFigures(history, sent, random, questions): Promise<void> {
  const stored = naiveStore(sent);
  for (let left = questions; left > 0; left--) {
    const data = { ...(await store.snapshot()), prices: history.prices() };
    const query = history.question();
    const parameters = readParameters(query);
    const { selection } = parameters;
    const split = splitOf(data, parameters);
    const turns = selected(stored.turns, selection).map((turn) => naivelyPriced(turn, data.prices));
    const owed = naiveOwed(selected(withActionUsers(stored.turns), selection)).map((turn) =>
      naivelyPriced(turn, data.prices),
    );
    const byInstance = random.chance(0.3);
    const lengths = await outputLengths(data, selection);
    const found = {
      truncation: breakdownDifferences(await truncation(data, selection, split), turns, naiveTruncation, split),
      cost: breakdownDifferences(await cost(data, selection, split), turns, naiveCost, split, owed),
      windows: windowDifferences(
        await windows(data, selection, byInstance),
        naiveWindows(stored, selection, byInstance),
      ),
      turns: await listDifferences(data, selection, turns, random),
      recovery: differences(await recovery(data, selection), naiveRecovery(turns)),
      lengths: differences(lengths, naiveLengths(turns, lengths.bars)),
    };
    const firstFew = Object.entries(found).flatMap(([read, paths]) =>
      paths.slice(0, 4).map((path) => `${read} ${path}`),
    );
    expect(firstFew, query.toString()).toEqual([]);
  }
}

async function begin(seed) {
  // The rollups are left as they are, so each run also starts among pieces of rows that are gone.
  await onEachShard(store.engine, sql`TRUNCATE TABLE turns`);
  await onEachShard(store.engine, sql`TRUNCATE TABLE events`);
  const random = new Random(seed);
  const history = new RandomHistory(random);
  const sent = [];
  return {
    history,
    some: (length, kind) => Array.from({ length }, () => history[kind]()),
    resends: (length) => Array.from({ length }, () => history.resend(random.pick(sent))),
    async send(...groups) {
      for (const waiting = history.shuffled(groups.flat()); waiting.length > 0;) {
        const batch = waiting.splice(0, random.between(1, Math.max(200, waiting.length)));
        await sendRecords(app, batch);
        sent.push(...batch);
      }
    },
    check: (questions) => expectExactFigures(history, sent, random, questions),
  };
}

const planOfAll = async () => planRead(await store.snapshot(), TOTALS, [{ from: 0, to: NO_END }], []);

test("an empty store gives zeros and nulls for any question", async () => {
  const { check } = await begin("empty");
  await check(6);
});

test.each(SEEDS)("every figure equals the naive one with rollups unbuilt, built and stale (seed %i)", async (seed) => {
  const { some, resends, send, check } = await begin(seed);
  await send(some(700, "turn"), some(40, "reading"), some(seed % 4 === 0 ? 4 : 30, "startup"));
  await send(resends(150));
  expect((await planOfAll()).pieces).toEqual([]);
  await check(2);

  await new RollupBuilder(store).buildAll();
  expect((await planOfAll()).raw).toEqual([]);
  await check(4);

  await send(some(6, "turn"), some(2, "reading"), some(10, "startup"), resends(10));
  const { raw, pieces } = await planOfAll();
  expect(Math.min(raw.length, pieces.length)).toBeGreaterThan(0);
  await check(3);
});

test("builders that race each other and a write, a merge and a sweep change no figure", async () => {
  const { some, resends, send, check } = await begin("race");
  await send(some(500, "turn"), some(20, "startup"));
  await Promise.all([new RollupBuilder(store).buildAll(), send(resends(50)), new RollupBuilder(store).buildAll()]);
  await check(2);
  await onEachShard(store.engine, sql`OPTIMIZE TABLE turns FINAL`);
  await new RollupBuilder(store).buildAll();
  await sweepPieces(store.engine, Date.now() + DAY);
  expect((await planOfAll()).raw).toEqual([]);
  await check(4);
});

test("a minute busy enough for a piece of its own stays exact", async () => {
  const { history, some, resends, send, check } = await begin("busy");
  const minute = floorTo(history.from + 3.5 * DAY, MINUTE);
  const burst = Array.from({ length: 10_500 }, (_, index) => ({
    ...history.turn(minute + 5 * index),
    request_id: undefined,
  }));
  await send(burst, some(300, "turn"), some(20, "startup"));
  await new RollupBuilder(store).buildAll();
  const { pieces } = planRead(await store.snapshot(), TOTALS, [{ from: minute, to: minute + MINUTE }], []);
  expect(pieces).toHaveLength(1);
  await check(2);
  await send(resends(5));
  await check(1);
});
