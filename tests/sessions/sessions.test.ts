import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { listSessions, SESSION_ORDERS } from "@/lib/queries/sessions/list";
import { routeSizes, withActions } from "@/lib/queries/sessions/overhead";
import { readSession, readSessionRequest, type Session } from "@/lib/queries/sessions/session";
import { datasetOf } from "@/lib/server/app";
import { DAY, iso, MINUTE } from "@/lib/time/units";
import { openTestApp } from "../support/app";
import { about, anySelection, costOf, fillWorld, grouped, START, selected, send, sum, type WorldTurn } from "./world";

const app = await openTestApp();
const { data, turns } = await fillWorld(app, 3);

type Turns = [WorldTurn, ...WorldTurn[]];

const sessionsIn = (some: WorldTurn[]) =>
  grouped(
    some.filter((turn) => turn.session),
    (turn) => `${turn.service}/${turn.session}`,
  ) as Turns[];
const firstTime = (some: WorldTurn[]) => Math.min(...some.map(({ ts }) => ts));
const lastTime = (some: WorldTurn[]) => Math.max(...some.map(({ ts }) => ts));
const totalCost = (some: WorldTurn[]) => (some.every((turn) => costOf(turn) === null) ? null : sum(some.map(costOf)));
const actionsIn = (some: WorldTurn[]) => new Set(some.flatMap((turn) => turn.request_id ?? [])).size || null;

function overheadShare(some: WorldTurn[]) {
  const both = some.filter((turn) => turn.overhead_bytes !== undefined && turn.request_bytes !== undefined);
  const fixed = sum(both.map((turn) => Math.min(turn.overhead_bytes ?? 0, turn.request_bytes ?? 0)));
  return both.length === 0 ? null : fixed / sum(both.map((turn) => turn.request_bytes));
}

function figuresOf(session: Turns) {
  return {
    service: session[0].service,
    session: session[0].session,
    turns: session.length,
    cost_usd: about(totalCost(session)),
    unpriced_turns: session.filter((turn) => costOf(turn) === null).length,
    judged_turns: session.filter((turn) => turn.judged).length,
    broken_turns: session.filter((turn) => turn.broken).length,
    retries: session.filter((turn) => turn.attempt > 1).length,
    first_seen: iso(firstTime(session)),
    last_seen: iso(lastTime(session)),
  };
}

const RANKS = {
  cost: (session: Turns) => Number((totalCost(session) ?? 0).toFixed(10)),
  turns: (session: Turns) => session.length,
  duration: (session: Turns) => lastTime(session) - firstTime(session),
  broken: (session: Turns) => session.filter((turn) => turn.broken).length,
};

async function read(id: string, query: string, from = data) {
  return (await readSession(from, readSessionRequest(id, new URLSearchParams(query)))) as Session;
}

test("the list holds the top sessions, with the figures of their selected turns", async () => {
  const [orders, limits] = [fc.constantFrom(...SESSION_ORDERS), fc.integer({ min: 1, max: 70 })];
  const property = fc.property(anySelection, orders, limits, async (selection, order, limit) => {
    const all = sessionsIn(selected(turns, selection));
    const answer = await listSessions(data, selection, order, limit);
    expect(answer.total).toEqual({
      sessions: all.length,
      with_broken_turns: all.filter((session) => RANKS.broken(session) > 0).length,
      turns: all.flat().length,
    });
    const listed = answer.sessions.map(
      ({ service, session }) => all.find(([turn]) => turn.service === service && turn.session === session) as Turns,
    );
    const ranks = all.map(RANKS[order]).sort((a, b) => b - a);
    expect(new Set(listed).size).toBe(listed.length);
    expect(listed.map(RANKS[order])).toEqual(ranks.slice(0, limit));
    expect(answer.sessions).toMatchObject(listed.map(figuresOf));
  });
  await fc.assert(property, { seed: 3, numRuns: 30 });
});

test("any stretch of a session has its calls in order, with the cost so far and the figures of the whole", async () => {
  const [sessions, limits] = [fc.constantFrom(...sessionsIn(turns)), fc.integer({ min: 1, max: 50 })];
  const property = fc.property(sessions, fc.nat(30), limits, async (session, offset, limit) => {
    const ordered = session.toSorted((a, b) => a.ts - b.ts);
    const calls = ordered.map(({ id, outcome }, index) => {
      return { id, outcome, number: index + 1, running_cost_usd: about(totalCost(ordered.slice(0, index + 1))) };
    });
    const [{ session: id = "", service }] = session;
    expect(await read(id, `service=${service}&offset=${offset}&limit=${limit}`)).toMatchObject({
      ...figuresOf(session),
      actions: actionsIn(session),
      peak_context: Math.max(...session.map((turn) => turn.input_tokens ?? 0)),
      first_request_bytes: ordered.find((turn) => turn.request_bytes !== undefined)?.request_bytes,
      overhead_share: about(overheadShare(session)),
      outcomes: { truncated: session.filter((turn) => turn.outcome === "truncated").length },
      calls: calls.slice(offset, offset + limit),
      next: offset + limit < session.length ? offset + limit : null,
    });
  });
  await fc.assert(property, { seed: 4, numRuns: 20 });
});

test("each route and version has its mean sizes, its calls per action and the version before it", async () => {
  const meanOf = (some: WorldTurn[], field: "overhead_bytes" | "request_bytes" | "tools_offered") => {
    const values = some.flatMap((turn) => turn[field] ?? []);
    return values.length === 0 ? null : about(sum(values) / values.length);
  };
  const property = fc.property(anySelection, fc.integer({ min: 1, max: 40 }), async (selection, limit) => {
    const routes = grouped(selected(turns, selection), (turn) => `${turn.service}/${turn.route}`);
    const expected = routes.flatMap((route) => {
      const versions = grouped(route, (turn) => `${turn.version}`).sort((a, b) => firstTime(a) - firstTime(b));
      return (versions as Turns[]).map((some, index, all) => {
        const [actions, before] = [actionsIn(some), all[index - 1]];
        return expect.objectContaining({
          service: some[0].service,
          route: some[0].route ?? null,
          version: some[0].version ?? null,
          turns: some.length,
          overhead_bytes: meanOf(some, "overhead_bytes"),
          request_bytes: meanOf(some, "request_bytes"),
          tools_offered: meanOf(some, "tools_offered"),
          overhead_share: about(overheadShare(some)),
          calls_per_action: actions && some.filter((turn) => turn.request_id).length / actions,
          previous: before
            ? {
                version: before[0].version ?? null,
                overhead_bytes: meanOf(before, "overhead_bytes"),
                tools_offered: meanOf(before, "tools_offered"),
              }
            : null,
        });
      });
    });
    const answer = await withActions(data, selection, await routeSizes(data, selection, limit));
    expect(answer.total.rows).toBe(expected.length);
    expect(answer.rows).toHaveLength(Math.min(limit, expected.length));
    for (const row of answer.rows) expect(expected).toContainEqual(row);
    const shownRoutes = new Set(answer.rows.map((row) => `${row.service}/${row.route}`));
    expect(shownRoutes.size).toBe(Math.min(limit, routes.length));
  });
  await fc.assert(property, { seed: 5, numRuns: 20 });
});

describe("one session", () => {
  const at = (minutes: number) => START + 10 * DAY + minutes * MINUTE;

  test("sets each call against the window declared at its time, and has its compactions and readings", async () => {
    const place = { service: "novel", instance: "bot", session: "book" };
    const call = { ...place, model: "own-small", stop_reason: "stop", context_window: 200_000, output_tokens: 0 };
    await send(app, [
      { ...place, type: "startup", ts: at(-600), model: "own-small", context_window: 1_000_000 },
      { ...call, ts: at(1), input_tokens: 150_000 },
      { ...place, type: "compaction", ts: at(2), tokens_before: 150_000, tokens_after: 20_000 },
      { ...place, type: "compaction", ts: at(2), session: "another", tokens_before: 9 },
      { ...place, type: "context", ts: at(3), context_tokens: 21_000, context_window: 200_000 },
      { ...place, type: "startup", ts: at(10), model: "own-small", context_window: 200_000 },
      { ...call, ts: at(11), input_tokens: 25_000 },
      { ...call, ts: at(12), input_tokens: 25_000, declared_window: 64_000 },
    ]);
    expect(await read("book", "", await datasetOf(app))).toMatchObject({
      turns: 3,
      readings: 1,
      cost_usd: 0.2,
      unpriced_turns: 0,
      peak_window_share: 0.75,
      overhead_share: null,
      actions: null,
      compactions: [{ ts: iso(at(2)), tokens_before: 150_000, tokens_after: 20_000 }],
      calls: [
        { type: "turn", declared: 1_000_000, mismatched: true, running_cost_usd: 0.15 },
        { type: "context", declared: 1_000_000, mismatched: true, running_cost_usd: 0.15 },
        { type: "turn", declared: 200_000, mismatched: false, running_cost_usd: 0.175 },
        { type: "turn", declared: 64_000, mismatched: true, running_cost_usd: 0.2 },
      ],
    });
  });

  test("is not found once its only turn has been resent under another", async () => {
    const turn = { id: "moved", ts: at(0), model: "m" };
    await send(app, [{ ...turn, session: "old", stop_reason: "stop" }]);
    await send(app, [{ ...turn, session: "new", stop_reason: "stop" }]);
    const latest = await datasetOf(app);
    await expect(read("old", "", latest)).rejects.toMatchObject({ status: 404 });
    expect(await read("new", "", latest)).toMatchObject({ turns: 1, cost_usd: null });
  });

  test("is never merged with another service's of the same id", async () => {
    expect(await read("s1", "")).toEqual({ services: expect.arrayContaining(["a", "b"]) });
    await expect(read("s1", "service=c")).rejects.toThrow(/"s1" in service "c"/);
  });
});
