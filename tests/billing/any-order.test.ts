import { expect, test } from "vitest";
import { Random } from "@/lib/demo/random";
import { ONLY_REPLICA, takingTurns } from "@/lib/store/locks";
import { openStore } from "@/lib/store/store";
import { DAY, HOUR } from "@/lib/time/units";
import { post, turnsOf } from "../ingest/posting";
import { openTestApp } from "../support/app";
import { naiveBilling } from "../support/naive-billing";

const app = await openTestApp();
const START = Date.UTC(2026, 2, 1);
const SEEDS = Array.from({ length: Number(process.env.TURNLOG_TEST_SEEDS ?? 2) }, (_, seed) => seed);

/** Two writers with a memory each, as replicas have, on the same tables. */
async function openReplicas() {
  const queues = new Map();
  const hold = (name, work) => queues.getOrInsertComputed(name, () => takingTurns(ONLY_REPLICA, name))(work);
  const open = async () => ({ ...app, store: await openStore(app.store.engine, { hold, unlessHeld: hold }) });
  return [await open(), await open()];
}

/** Few ids, users and envs over a week, so that ids are reused and records compete. */
function historyOf(random: Random, service: string) {
  const maybe = (odds, choices) => (random.chance(odds) ? random.pick(choices) : undefined);
  const time = (index) => START + random.between(0, 6) * DAY + random.between(0, 5) * 4 * HOUR + index;
  const [users, envs] = [
    ["ann", "李", "o'hara"],
    ["prod", "staging"],
  ];
  const requests = Array.from({ length: 12 }, (_, index) => `r${index}`);
  const turns = Array.from({ length: 120 }, (_, index) => ({
    service,
    id: `t${index % 100}`,
    ts: time(index),
    model: "gpt-4o",
    stop_reason: "stop",
    input_tokens: 10,
    output_tokens: index,
    env: maybe(0.9, envs),
    user: maybe(0.8, users),
    request_id: maybe(0.85, requests),
    billing: maybe(0.4, ["paid", "paid", "free", "refunded"]),
    charged: maybe(0.4, [0, 0.1, 10]),
  }));
  const records = Array.from({ length: 45 }, (_, index) => {
    const origin = { type: "billing", service, ts: time(200 + index), env: maybe(0.4, envs) };
    if (index % 3 === 0) return { ...origin, user: random.pick(users), billing: random.pick(["paid", "free"]) };
    const target = random.chance(0.7) ? { request_id: random.pick(requests) } : { turn_id: random.pick(turns).id };
    const billing = maybe(0.7, ["paid", "free", "refunded"]);
    return { ...origin, ...target, user: maybe(0.3, users), billing, charged: maybe(billing ? 0.3 : 1, [0, 0.3, 7]) };
  });
  return { turns, records };
}

test.each(
  SEEDS.flatMap((seed) => [
    [seed, 1, 1],
    [seed, 4, 1],
    [seed, 4, 2],
  ]),
)(
  "turns and billing records give one result in any order and resent: seed %i, %i posts at once to %i replicas",
  async (seed, atOnce, replicas) => {
    const random = new Random("billing", seed, atOnce, replicas);
    const apps = replicas === 1 ? [app] : await openReplicas();
    const service = `s${seed}-${atOnce}-${replicas}`;
    const { turns, records } = historyOf(random, service);
    const all = [...turns, ...records];
    const lines = [...all, ...all.filter(() => random.chance(0.4))]
      .map((line) => ({ line, place: random.fraction() }))
      .sort((a, b) => a.place - b.place)
      .map(({ line }) => line);

    while (lines.length > 0) {
      const posts = Array.from({ length: atOnce }, () =>
        post(random.pick(apps), lines.splice(0, random.between(1, 30))),
      );
      const { billing } = random.pick(apps).store;
      const work = [random.chance(0.5) && billing.applyActions(), random.chance(0.5) && billing.applyPlans()];
      for (const { errors } of await Promise.all(posts)) expect(errors).toEqual([]);
      await Promise.all(work);
    }
    await apps[0].store.billing.applyPlans();

    const money = (some) =>
      some
        .map(({ output_tokens, billing, charged }) => [output_tokens, billing ?? null, charged ?? null])
        .sort(([a], [b]) => a - b);
    expect(money(await turnsOf(apps[0], service))).toEqual(money(naiveBilling(turns, records)));
  },
);
