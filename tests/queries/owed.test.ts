import { expect, test } from "vitest";
import { Random } from "@/lib/demo/random";
import { currentRefunds } from "@/lib/incidents/turn-lists";
import { debts } from "@/lib/queries/debts";
import { faultsWithFates, IS_OWED } from "@/lib/queries/fates";
import { paidBroken } from "@/lib/queries/paid-broken";
import { recovery } from "@/lib/queries/recovery";
import { listTurns } from "@/lib/queries/turns";
import { datasetOf } from "@/lib/server/app";
import { planFates } from "@/lib/store/actions/rows";
import { RollupBuilder } from "@/lib/store/rollups/builder";
import { onEachShard } from "@/lib/store/shards";
import { sql } from "@/lib/store/sql";
import { DAY, floorTo, HOUR, iso, MINUTE, NO_END } from "@/lib/time/units";
import { openTestApp } from "../support/app";
import { naiveOwed, withActionUsers } from "../support/naive-actions";
import { naiveStore, selected, sum } from "../support/naive-records";
import { naiveRecovery } from "../support/naive-truncation";
import { sendRecords } from "../support/send-records";

const SEEDS = Array.from({ length: Number(process.env.TURNLOG_TEST_SEEDS ?? 2) }, (_, seed) => seed);
const ALL = { from: 0, to: NO_END, filters: {} };
const T0 = floorTo(Date.now(), DAY) - 20 * DAY;

const app = await openTestApp();
const empty = () => onEachShard(app.store.engine, sql`TRUNCATE TABLE turns`);
const build = () => new RollupBuilder(app.store).buildAll();
const refundsOf = async (selection) => (await Array.fromAsync(currentRefunds(app, selection))).flat();

const CUT = { stop_reason: "length" };
const PAID = { billing: "paid", charged: 10 };
const PAID_CUT = { ...CUT, ...PAID };

/** Each is one request id's turns, by the user `ann` and `after` T0 unless they say otherwise, and who is owed what. */
const CASES = {
  "a paid reply that was cut": [[PAID_CUT], [["ann", 10]]],
  "a paid call that failed": [[{ ...PAID, error: "overloaded" }], [["ann", 10]]],
  "a probe that failed": [[{ ...PAID, error: "overloaded", purpose: "probe" }], []],
  "a free retry that broke too": [[PAID_CUT, { ...CUT, after: 1, attempt: 2, billing: "free" }], [["ann", 10]]],
  "a dearer retry that broke too": [[PAID_CUT, { ...PAID_CUT, after: 1, attempt: 2, charged: 25 }], [["ann", 25]]],
  "a charge on an earlier tool call": [
    [
      { ...PAID, stop_reason: "tool_calls" },
      { ...CUT, after: 1 },
    ],
    [["ann", 10]],
  ],
  "a refund on another turn": [[PAID_CUT, { ...CUT, after: 1, billing: "refunded" }], []],
  "a later reply with no attempt number": [[PAID_CUT, { after: 1 }], []],
  "a higher attempt that was logged as earlier": [[{ attempt: 2 }, { ...PAID_CUT, after: 1 }], []],
  "a reply at the same time and attempt": [[PAID_CUT, {}], [["ann", 10]]],
  "a reply 24 hours later": [[PAID_CUT, { after: DAY }], []],
  "a reply just over 24 hours later": [[PAID_CUT, { after: DAY + 1 }], [["ann", 10]]],
  "a reply over 24 hours after the first turn": [
    [{}, { ...PAID_CUT, after: 20 * HOUR }, { after: 26 * HOUR }],
    [["ann", 10]],
  ],
  "a reply in another env": [[PAID_CUT, { after: 1, env: "staging" }], [["ann", 10]]],
  "a reply to another user": [[PAID_CUT, { after: 1, user: "bo" }], [["ann", 10]]],
  "a reply that names no user": [[PAID_CUT, { after: 1, user: undefined }], []],
  "a user who is named only later": [
    [
      { ...PAID_CUT, user: undefined },
      { ...CUT, after: 1 },
    ],
    [["ann", 10]],
  ],
  "a user of days before": [[{}, { ...PAID_CUT, user: undefined, after: 3 * DAY }], [["", 10]]],
  "an id that is used again": [
    [PAID_CUT, { ...PAID_CUT, after: 2 * DAY, charged: 4 }],
    [
      ["ann", 10],
      ["ann", 4],
    ],
  ],
};

test("who is owed what, case by case", async () => {
  const base = { service: "chat", model: "gpt-4o", user: "ann", stop_reason: "stop" };
  const sent = Object.entries(CASES).flatMap(([request_id, [turns]]) =>
    turns.map(({ after = 0, ...turn }, nth) => ({
      ...base,
      request_id,
      id: `${request_id} ${nth}`,
      ts: T0 + after,
      ...turn,
    })),
  );
  await sendRecords(app, sent);
  const expected = Object.fromEntries(Object.entries(CASES).map(([name, [, owed]]) => [name, owed]));
  const byCase = (rows) =>
    Object.fromEntries(
      Object.keys(CASES).map((name) => [
        name,
        rows.filter((row) => row.request_id === name).map(({ user, charged }) => [user ?? "", charged]),
      ]),
    );
  expect(byCase(await refundsOf(ALL))).toEqual(expected);
  const modelled = naiveOwed(naiveStore(sent).turns);
  expect(byCase(modelled.map((turn) => ({ ...turn, charged: turn.action.charged })))).toEqual(expected);
});

/** Few ids and users, with pauses of about a day, so that actions meet, overlap and run into their bound. */
function someTurns(random, { from, to }, actions) {
  const maybe = (odds, values) => (random.chance(odds) ? random.pick(values) : undefined);
  return Array.from({ length: actions }, () => {
    const shared = {
      service: random.pick(["chat", "chat", "чат"]),
      request_id: maybe(0.95, [`req-${random.between(0, 3)}`, `req-${random.between(0, 60)}`, random.id("req")]),
    };
    const [user, env] = [maybe(0.9, ["ann", "ann", "bo", "사용자"]), maybe(0.9, ["prod"])];
    const first = floorTo(random.between(from, to), random.pick([1, HOUR, DAY]));
    return Array.from({ length: random.between(1, 4) }, (_, nth) => ({
      ...shared,
      id: random.id("call"),
      ts: nth === 0 ? first : first + random.pick([0, 1, MINUTE, MINUTE, 20 * HOUR, DAY - 1, DAY, DAY + 1, 40 * HOUR]),
      env: maybe(0.05, ["staging"]) ?? env,
      user: maybe(0.75, [user]),
      attempt: maybe(0.5, [1, 2, 3]),
      model: random.pick(["gpt-4o", "o3"]),
      stop_reason: random.pick(["stop", "tool_calls", "length", "length", "error", "cancelled", "content_filter"]),
      billing: maybe(0.7, ["paid", "paid", "paid", "paid", "free", "free", "refunded"]),
      charged: maybe(0.6, [0, 3, 12.5]),
      tags: { lang: maybe(0.7, ["zh", "en"]) },
    }));
  }).flat();
}

const FILTERS = [
  { user: ["ann"] },
  { user: [""] },
  { model: ["o3"] },
  { billing: ["paid"] },
  { outcome: ["tool_call", "error"] },
  { env: ["prod"], "tag.lang": ["zh"] },
  { service: ["chat"] },
];

function someSelection(random, turns) {
  const [from, to] = [0, 1].map(() => random.pick(turns).ts + random.between(0, 1)).sort((a, b) => a - b);
  return { from, to: random.pick([to, NO_END]), filters: random.chance(0.7) ? random.pick(FILTERS) : {} };
}

async function expectNaiveAnswers(turns, selection) {
  const data = await datasetOf(app);
  const owed = naiveOwed(selected(withActionUsers(turns), selection));
  const charged = sum(owed, ({ action }) => action.charged);
  const users = new Set(owed.map(({ user }) => user).filter(Boolean)).size;
  const found = await data.engine.query(
    sql`SELECT id FROM ${faultsWithFates(data, selection, ["id"])} WHERE ${IS_OWED}`,
  );
  const inSelection = selected(turns, selection);
  const { owed_turns, owed_users } = await debts(data, selection);
  const total = (await paidBroken(data, selection, { groupBy: [], limit: 1 }))({});
  expect(
    {
      refunds: (await refundsOf(selection)).map(({ at, ...row }) => row),
      paid_broken: [total.turns, total.users ?? 0, total.charged ?? 0],
      postmortem: [owed_turns, owed_users],
      findings: found.data.map(({ id }) => id).sort(),
      listed: (await listTurns(data, selection, { only: ["owed"] }, 10_000)).turns.map(({ id }) => id).reverse(),
      recovery: await recovery(data, selection),
    },
    JSON.stringify(selection),
  ).toEqual({
    refunds: owed.map(({ ts, service, id, env = "", user = "", request_id = "", action }) => {
      const record = { type: "billing", billing: "refunded", charged: action.charged ?? null };
      return { ...record, ts: iso(ts), service, turn_id: id, env, user, request_id };
    }),
    paid_broken: [owed.length, users, charged],
    postmortem: [owed.length, users],
    findings: inSelection.flatMap(({ id, action, rank }) => (action.owed && rank === 1 ? id : [])).sort(),
    listed: owed.map(({ id }) => id),
    recovery: naiveRecovery(inSelection),
  });
  return owed.length;
}

test.each(SEEDS)("every reader agrees with the naive model, as turns arrive in any order (seed %i)", async (seed) => {
  await empty();
  const random = new Random(`owed ${seed}`);
  const now = Date.now();
  const sent = [];
  async function send(turns) {
    await sendRecords(app, turns);
    sent.push(...turns);
  }
  async function check(questions) {
    const { turns } = naiveStore(sent);
    expect(await expectNaiveAnswers(turns, ALL)).toBeGreaterThan(20);
    for (let left = questions; left > 0; left--) await expectNaiveAnswers(turns, someSelection(random, turns));
  }
  const plan = async () => planFates(await app.store.snapshot(), [{ from: 0, to: floorTo(now, DAY) }]);

  // What comes after the build's horizon arrives only once the pieces stand.
  const { past, latest } = Object.groupBy(someTurns(random, { from: now - 9 * DAY, to: now }, 350), ({ ts }) =>
    ts < now ? "past" : "latest",
  );
  await send(past);
  await check(2);

  await build();
  await check(2);
  await send(latest.filter(({ ts }) => ts < now + DAY));
  expect((await plan()).stale).toEqual([]);
  await check(3);

  const changed = Array.from({ length: 2 }, () => ({ ...random.pick(past), user: "cy", billing: "refunded" }));
  await send([...changed, ...someTurns(random, { from: now - 9 * DAY, to: now - 7 * DAY }, 2)]);
  expect((await plan()).stale).not.toEqual([]);
  await check(2);
});

test("a late turn costs only the days around it, unless an id's history runs through it", async () => {
  await empty();
  const turn = (id, ts, more) => ({
    service: "chat",
    model: "gpt-4o",
    stop_reason: "stop",
    request_id: id,
    id,
    ts,
    ...more,
  });
  const staleDays = async () =>
    planFates(await app.store.snapshot(), [ALL]).stale.map(({ from, to }) => [from, to].map((at) => (at - T0) / DAY));
  await sendRecords(
    app,
    Array.from({ length: 12 }, (_, day) => turn(`day-${day}`, T0 + day * DAY, PAID_CUT)),
  );
  await build();
  await sendRecords(app, [turn("late", T0 + 4 * DAY)]);
  expect(await staleDays()).toEqual([[3, 7]]);

  // Every 20 hours, so that its actions are pairs. One more turn at the start pairs them all anew.
  const use = (nth, more) => turn(`use-${nth}`, T0 + nth * 20 * HOUR, { request_id: "same", ...more });
  await sendRecords(
    app,
    Array.from({ length: 12 }, (_, nth) => use(nth + 1, nth + 1 === 11 ? PAID_CUT : {})),
  );
  await build();
  const lastDays = { from: T0 + 9 * DAY + 1, to: T0 + 10 * DAY, filters: {} };
  expect(await refundsOf(lastDays)).toEqual([]);
  await sendRecords(app, [use(0)]);
  expect(await refundsOf(lastDays)).toMatchObject([{ turn_id: "use-11" }]);
});
