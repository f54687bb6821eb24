import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { Random } from "@/lib/demo/random";
import { csvOf } from "@/lib/exports/tables";
import { currentRefunds } from "@/lib/incidents/turn-lists";
import { splitOf } from "@/lib/queries/breakdown";
import { COST_SORTS, cost } from "@/lib/queries/cost";
import { REFUND_COLUMNS } from "@/lib/queries/incidents/refund-lists";
import { readParameters } from "@/lib/queries/parameters";
import { readStatement } from "@/lib/statement/statement";
import { RollupBuilder } from "@/lib/store/rollups/builder";
import { DAY, HOUR, iso, NO_END } from "@/lib/time/units";
import { post } from "../ingest/posting";
import { openTestApp } from "../support/app";
import { breakdownDifferences, differences } from "../support/differences";
import { naiveOwed, withActionUsers } from "../support/naive-actions";
import { naiveBilling } from "../support/naive-billing";
import { naiveCost, naivelyPriced } from "../support/naive-cost";
import { groupedBy, naiveStore, selected, sum } from "../support/naive-records";
import { RandomHistory } from "../support/random-history";
import { sendRecords } from "../support/send-records";

const SEEDS = Array.from({ length: Number(process.env.TURNLOG_TEST_SEEDS ?? 3) }, (_, seed) => seed);
const USERS = ["u1", "u2", "=u3", "사용자"];
const ALL_TIME = { from: 0, to: NO_END };

const app = await openTestApp();

/** A week of actions with retries and reused ids, and what a billing system and a provider say about them. */
function makeBooks(random: Random, history: RandomHistory, services: string[]) {
  const maybe = (odds, choices) => (random.chance(odds) ? random.pick(choices) : undefined);
  const envs = ["prod", "prod", "staging"];

  const turns = Array.from({ length: 150 }).flatMap(() => {
    const start = history.time();
    const [service, env, user] = [random.pick(services), maybe(0.9, envs), maybe(0.85, USERS)];
    const request_id = maybe(0.9, [`req-${random.between(0, 60)}`]);
    return Array.from({ length: random.pick([1, 1, 2, 3]) }, (_, index) => ({
      ...history.turn(start + index * random.pick([2000, 2000, HOUR, 12 * HOUR, DAY + 1])),
      ...{ service, env, request_id, user: maybe(0.85, [user]), attempt: maybe(0.8, [index + 1]) },
      stop_reason: random.pick(["stop", "stop", "tool_calls", "length", "length", "length", "error"]),
      billing: maybe(0.6, ["paid", "paid", "paid", "paid", "free", "free", "free", "refunded"]),
    }));
  });

  // No two share a time, since which of those has the last word is left open.
  const records = Array.from({ length: 70 }, (_, index) => {
    const turn = random.pick(turns);
    const ts = turn.ts - (turn.ts % 1000) + random.pick([-2 * DAY, -HOUR, 5000, HOUR, 3 * DAY]) + index;
    const origin = { type: "billing", service: turn.service, ts, env: maybe(0.4, envs) };
    if (index % 5 === 0) return { ...origin, user: random.pick(USERS), billing: random.pick(["paid", "free"]) };
    const target = turn.request_id && random.chance(0.7) ? { request_id: turn.request_id } : { turn_id: turn.id };
    const billing = maybe(0.8, ["paid", "paid", "free", "refunded"]);
    return { ...origin, ...target, user: maybe(0.3, USERS), billing, charged: maybe(billing ? 0.4 : 1, [0, 0.3, 7]) };
  });

  const bareRefunds = turns
    .filter(() => random.chance(0.02))
    .map(({ service, id, ts, model }) => ({ type: "turn", service, id, ts, model, billing: "refunded" }));
  const totals = Array.from({ length: 7 }, (_, day) => ({
    ...{ type: "daily_total", service: services[0], provider: "openai", model: "gpt-4o" },
    ...{ ts: iso(history.from + day * DAY).slice(0, 10), cost_usd: random.between(1, 999) / 100 },
  }));
  return { turns, records, bareRefunds, totals };
}

/** What should be known once these lines have arrived, whatever their order. */
function naiveBooks(books, arrived: Set<object>) {
  const [turns, records, bareRefunds, totals] = ["turns", "records", "bareRefunds", "totals"].map((kind) =>
    books[kind].filter((line) => arrived.has(line)),
  );
  const refunded = turns.map((turn) =>
    bareRefunds.some(({ ts }) => ts === turn.ts) ? { ...turn, billing: "refunded" } : turn,
  );
  return { turns: naiveStore(naiveBilling(refunded, records)).turns, totals };
}

const owedIn = (turns, selection) => naiveOwed(selected(withActionUsers(turns), selection));

async function costDifferences(data, priced, parameters, sort) {
  const { selection } = parameters;
  const split = { ...splitOf(data, parameters), sort };
  const answer = await cost(data, selection, split);
  return breakdownDifferences(answer, selected(priced, selection), naiveCost, split, owedIn(priced, selection));
}

async function statementDifferences(data, priced, totals, time, { tz, selection: { filters } }) {
  const month = Temporal.Instant.fromEpochMilliseconds(time).toZonedDateTimeISO(tz).toPlainDate().with({ day: 1 });
  const [before, from, to] = [-1, 0, 1].map((months) => month.add({ months }).toZonedDateTime(tz).epochMilliseconds);
  const spent = (turns, span) => {
    const { paid_broken: _, ...figures } = naiveCost(selected(turns, { ...span, filters }), []);
    return figures;
  };
  const twoMonths = (turns) => ({ ...spent(turns, { from, to }), previous: spent(turns, { from: before, to: from }) });
  const nameOf = ({ provider, model }) => [provider ?? null, model];
  const groups = groupedBy(selected(priced, { from: before, to, filters }), nameOf);

  const name = month.toString().slice(0, 7);
  const { total, rows } = await readStatement(data, app.settings, { month: name, tz, filters });
  const logged = rows.filter((row) => row.turns + row.previous.turns > 0);
  const days = totals.filter(({ ts }) => ts.startsWith(name));
  const hasWholeBill = Object.keys(filters).length === 1;
  const billed = hasWholeBill && { billed_usd: days.length === 0 ? null : sum(days, (day) => day.cost_usd) };
  return differences(
    { total, count: logged.length, ...Object.fromEntries(logged.map((row) => [JSON.stringify(nameOf(row)), row])) },
    {
      total: { ...twoMonths(priced), ...billed },
      count: groups.size,
      ...Object.fromEntries(groups.entries().map(([key, turns]) => [key, twoMonths(turns)])),
    },
    `statement ${name}`,
  );
}

const refundsCsv = async (selection) =>
  (await Array.fromAsync(csvOf(REFUND_COLUMNS, currentRefunds(app, selection)))).join("");

async function refundDifferences(turns, selection) {
  const expected = owedIn(turns, selection).map(({ ts, id, service, env, request_id, action }) => ({
    ...{ ts: iso(ts), turn_id: id, service, env: env ?? "", request_id: request_id ?? "" },
    ...{ user: action.user?.replace(/^=/, "'=") ?? "", charged: String(action.charged ?? "") },
  }));
  return differences(parse(await refundsCsv(selection), { columns: true, bom: true }), expected, "refunds");
}

test.each(SEEDS)("every money figure is the naive one, with lines in any order and resent (seed %i)", async (seed) => {
  const random = new Random("money", seed);
  const history = new RandomHistory(random);
  const services = [`chat-${seed}`, `видео-${seed}`];
  const books = makeBooks(random, history, services);
  const arrived = new Set<object>();

  async function send(lines) {
    for (const waiting = history.shuffled(lines); waiting.length > 0;) {
      const batch = waiting.splice(0, random.between(1, 150));
      await sendRecords(app, batch);
      for (const line of batch) arrived.add(line);
    }
  }

  /** The first question is about everything, so that no run passes for want of turns. */
  async function check(questions) {
    const { turns, totals } = naiveBooks(books, arrived);
    for (let asked = 0; asked < questions; asked++) {
      const query = asked === 0 ? new URLSearchParams({ from: iso(history.from - DAY) }) : history.question();
      query.delete("service");
      for (const service of services) query.append("service", service);
      if (query.has("interval") && random.chance(0.2)) query.set("interval", "1mo");
      const data = { ...(await app.store.snapshot()), prices: history.prices() };
      const priced = turns.map((turn) => naivelyPriced(turn, data.prices));
      const parameters = readParameters(query);
      const found = [
        await costDifferences(data, priced, parameters, random.pick(COST_SORTS)),
        await statementDifferences(data, priced, totals, history.time(), parameters),
        await refundDifferences(turns, parameters.selection),
      ];
      expect(
        found.flatMap((paths) => paths.slice(0, 5)),
        query.toString(),
      ).toEqual([]);
    }
  }

  // A bare refund with no turn behind it is a turn of its own, so its turn is never among the late ones.
  const isBare = (line) => books.bareRefunds.some(({ ts }) => ts === line.ts);
  const lines = Object.values(books).flat();
  const late = lines.filter((line) => !isBare(line) && random.chance(0.15));
  const resends = () => lines.filter((line) => arrived.has(line) && random.chance(0.2));
  const early = lines.filter((line) => !late.includes(line));
  await send([...early, ...early.filter(() => random.chance(0.3))]);
  await check(2);
  await new RollupBuilder(app.store).buildAll();
  await check(2);
  await send([...late, ...resends()]);
  await check(3);

  // The list of refunds, sent back as it came, settles every debt, and resent turns reopen none.
  const everything = { ...ALL_TIME, filters: { service: services } };
  const { turns } = naiveBooks(books, arrived);
  const owed = turns.filter(({ action }) => action.owed);
  expect(owed.length).toBeGreaterThan(10);
  expect(await post(app, await refundsCsv(everything))).toMatchObject({ errors: [] });
  await send(resends());
  const { total } = await cost({ ...(await app.store.snapshot()), prices: [] }, everything, { groupBy: [], limit: 1 });
  expect([total.paid_broken.turns, total.refunded.turns]).toEqual([
    0,
    owed.length + turns.filter(({ billing }) => billing === "refunded").length,
  ]);
});
