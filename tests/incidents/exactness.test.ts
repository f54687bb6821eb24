import { expect, test } from "vitest";
import { Random } from "@/lib/demo/random";
import { freeze } from "@/lib/incidents/freeze";
import { incidentFilters } from "@/lib/incidents/input";
import { perFreeTurn, splitFreeCost } from "@/lib/queries/free-cost-split";
import { listedTurns } from "@/lib/queries/incidents/list-pages";
import { listedRefunds, REFUND_COLUMNS } from "@/lib/queries/incidents/refund-lists";
import { readParameters } from "@/lib/queries/parameters";
import { savePrice } from "@/lib/settings/prices";
import { RollupBuilder } from "@/lib/store/rollups/builder";
import { onEachShard } from "@/lib/store/shards";
import { sql } from "@/lib/store/sql";
import { DAY, iso } from "@/lib/time/units";
import { openTestApp } from "../support/app";
import { naiveOwed, withActionUsers } from "../support/naive-actions";
import { naiveCost, naivelyPriced } from "../support/naive-cost";
import { naiveStore, selected, sum } from "../support/naive-records";
import { RandomHistory } from "../support/random-history";
import { sendRecords } from "../support/send-records";
import { CUT, hourOf, rigOf, T0 } from "./rig";

const app = await openTestApp();
const rig = rigOf(app);

const actionsOf = (turns) => [...new Set(turns.map(({ action }) => action))];
const usersOf = (turns) => new Set(turns.map(({ user }) => user).filter(Boolean)).size;
const near = (amount) => (amount === null ? null : expect.closeTo(amount, 8));

test.each([0, 1, 2])("the impact and both lists equal a naive computation (seed %i)", async (seed) => {
  await onEachShard(app.store.engine, sql`TRUNCATE TABLE turns`);
  await app.settings.price.deleteMany();
  const random = new Random(seed);
  const history = new RandomHistory(random);
  const sent = Array.from({ length: 900 }, () => history.turn());
  sent.push(...Array.from({ length: 100 }, () => history.resend(random.pick(sent))));
  await sendRecords(app, sent);
  if (seed > 0) await new RollupBuilder(app.store).buildAll();
  const prices = [{ model: "o3", from: "1970-01-01", input: 3, output: 7, cache_read: null, cache_write: null }];
  await savePrice(app.settings, prices[0]);
  const stored = naiveStore(sent).turns.map((turn) => naivelyPriced(turn, prices));

  for (const asked of [{}, incidentFilters(readParameters(history.question()).selection.filters)]) {
    const [from, fixed_at, to] = [
      history.from + random.between(0, DAY),
      history.from + 3.3 * DAY,
      history.from + 6.5 * DAY,
    ];
    const incident = await rig.open("", { from, to, fixed_at, filters: asked });
    await freeze(app, incident, "tester");
    const { figures } = await rig.read(incident, 1);

    const turns = selected(stored, { from, to, filters: asked });
    const broken = turns.filter((turn) => turn.broken);
    const lost = broken.filter(({ fate }) => fate === "undelivered");
    const owed = naiveOwed(selected(withActionUsers(stored), { from, to, filters: asked }));
    if (Object.keys(asked).length === 0) expect(owed.length).toBeGreaterThan(10);
    expect(figures.impact).toMatchObject({
      turns: broken.length,
      actions: actionsOf(broken).length,
      users: usersOf(broken),
      undelivered_actions: actionsOf(lost).length,
      owed_users: usersOf(owed),
      wasted: { cost_usd: near(naiveCost(broken).cost_usd), unpriced_turns: naiveCost(broken).unpriced_turns },
    });
    expect(sum(figures.impact.owed, ({ charged }) => charged)).toBeCloseTo(
      naiveCost(turns, owed).paid_broken.charged ?? 0,
    );
    expect([figures.first_broken?.ts, figures.last_broken?.ts]).toEqual([broken[0]?.ts, broken.at(-1)?.ts]);

    const listed = await rig.rows(incident, 1, listedTurns, ["ts", "id", "fate", "cost_usd"]);
    expect(listed.map((row) => ({ ...row, cost_usd: row.cost_usd === "" ? null : Number(row.cost_usd) }))).toEqual(
      broken.map(({ ts, id, fate, dollars }) => ({ ts: iso(ts), id, fate, cost_usd: near(dollars) })),
    );
    expect(await rig.rows(incident, "draft", listedRefunds, ["ts", "request_id", "charged"])).toEqual(
      owed.map(({ ts, request_id, action }) => ({
        ts: iso(ts),
        request_id: request_id ?? "",
        charged: String(action.charged ?? ""),
      })),
    );

    const { before, after } = figures.fix;
    for (const side of [before, after]) {
      const expected = naiveCost(selected(stored, { ...side, filters: asked })).cost_per_free_turn_usd;
      if (expected !== null) expect(perFreeTurn(side.free.total)).toBeCloseTo(expected, 8);
    }
    const split = splitFreeCost(before.free.total, after.free.total);
    if (split?.tokens) expect(split.tokens + split.retries + split.price).toBeCloseTo(split.after - split.before, 8);
  }
});

test("lists longer than a page lose and repeat nothing, though every turn has the same time", async () => {
  // The first thousand actions each have a second call, far from the first in the list's order.
  const turns = hourOf("long", T0, 22_000, (index) => ({
    ...CUT,
    ts: T0,
    request_id: `req-${index % 21_000}`,
    user: `user-${index % 1000}`,
    charged: index,
  }));
  await sendRecords(app, turns);
  const incident = await rig.open("long");
  await freeze(app, incident, "tester");

  const listed = await rig.rows(incident, 1, listedTurns, ["id"]);
  expect(listed.map(({ id }) => id)).toEqual(turns.map(({ id }) => id).sort());
  const refunds = await rig.rows(incident, 1, listedRefunds, REFUND_COLUMNS);
  expect(refunds).toHaveLength(21_000);
  expect(new Set(refunds.map(({ request_id }) => request_id)).size).toBe(21_000);
  expect(sum(refunds, ({ charged }) => Number(charged))).toBe(
    (await rig.read(incident, 1)).figures.impact.owed[0].charged,
  );
});
