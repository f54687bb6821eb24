import { describe, expect, test } from "vitest";
import { saveMapping } from "@/lib/sources/mappings";
import { detailOf, listSources } from "@/lib/sources/sources";
import { DAY, HOUR, iso, MINUTE } from "@/lib/time/units";
import { logs } from "../formats/otlp-exports";
import { post, turnsOf } from "../ingest/posting";
import { openTestApp } from "../support/app";
import { paid, plan, record, refund, send, shownBy, T0, turn } from "./examples";

const app = await openTestApp();
const sourceOf = async (service: string) => detailOf(app, (await listSources(app, [service]))[0]);

describe("a record that names an action", () => {
  test("sets its turns in the very next read, and a resend corrects them without undoing it", async () => {
    const turns = [paid("a"), turn("retry", { request_id: "a", attempt: 2, ts: T0 + 1 }), paid("other")];
    await send(app, "next", turns);
    await post(app, [record({ turn_id: "retry", billing: "refunded", charged: 0.1 })], "service=next");
    const expected = { a: "refunded", retry: "refunded", other: "paid" };
    expect(Object.fromEntries((await turnsOf(app, "next")).map(({ id, billing }) => [id, billing]))).toEqual(expected);

    await send(app, "next", [paid("a", { output_tokens: 7 }), turn("third", { request_id: "a", ts: T0 + 2 })]);
    expect(await shownBy(app, "next")).toEqual({ ...expected, third: "refunded" });
    expect(await shownBy(app, "next", "charged")).toEqual({ a: 0.1, retry: 0.1, third: 0.1, other: 10 });
    expect((await shownBy(app, "next", "output_tokens")).a).toBe(7);
  });

  test("lets go of an older action with its id once the nearer one arrives", async () => {
    await send(app, "reused", [paid("old", { request_id: "1", ts: T0 - 60 * DAY })], [refund("1", { charged: 0 })]);
    expect(await shownBy(app, "reused")).toEqual({ old: "refunded" });
    await send(app, "reused", [paid("new", { request_id: "1" })]);
    expect(await shownBy(app, "reused")).toEqual({ old: "paid", new: "refunded" });
    expect(await shownBy(app, "reused", "charged")).toEqual({ old: 10, new: 0 });
  });

  test("keeps to its env and user, and with both ids to the turn's own action", async () => {
    const inEnvs = (id) => ["prod", "staging"].map((env) => paid(`${id} ${env}`, { request_id: id, env, user: "ann" }));
    await send(app, "scope", [...["all", "one", "bob's", "both"].flatMap(inEnvs), turn("no request")]);
    await send(app, "scope", [
      refund("all"),
      refund("one", { env: "prod", user: "ann" }),
      refund("bob's", { user: "bob" }),
      refund("both", { turn_id: "both staging", ts: T0 }),
      refund("not logged", { turn_id: "no request" }),
    ]);
    const refunded = Object.entries(await shownBy(app, "scope")).filter(([, billing]) => billing === "refunded");
    expect(refunded.map(([id]) => id).sort()).toEqual([
      "all prod",
      "all staging",
      "both staging",
      "no request",
      "one prod",
    ]);
  });

  test("no charge undoes a refund, but a correction under the refund's id does", async () => {
    const charge = record({ request_id: "a", billing: "paid", charged: 3 });
    await send(app, "final", [turn("a", { request_id: "a" }), refund("a", { id: "e1" }), charge]);
    await send(app, "final", [{ ...charge, ts: T0 + HOUR }]);
    expect(await shownBy(app, "final")).toEqual({ a: "refunded" });
    await send(app, "final", [{ ...charge, id: "e1" }]);
    expect(await shownBy(app, "final")).toEqual({ a: "paid" });
  });
});

test("a plan labels only turns that carry no billing, and a later or corrected one relabels them", async () => {
  const turns = [0, 1, 2, 3].map((hour) => turn(`h${hour}`, { user: "u", ts: T0 + hour * HOUR }));
  await send(app, "plans", [...turns, turn("own", { user: "u", billing: "paid" }), turn("v", { user: "v" })]);
  await send(app, "plans", [plan("u", "free", T0 + HOUR)]);
  expect(await app.store.billing.countUnapplied(["plans"])).toEqual({ plans: 1, actions: 0 });
  const others = { own: "paid", v: null, h0: null };
  expect(await shownBy(app, "plans")).toEqual({ ...others, h1: "free", h2: "free", h3: "free" });
  expect(await app.store.billing.countUnapplied()).toEqual({ plans: 0, actions: 0 });

  await send(app, "plans", [plan("u", "paid", T0 + HOUR), plan("u", "free", T0 + 3 * HOUR)]);
  const expected = { ...others, h1: "paid", h2: "paid", h3: "free" };
  expect(await shownBy(app, "plans")).toEqual(expected);
  await send(app, "plans", turns);
  expect(await shownBy(app, "plans")).toEqual(expected);
});

test("lines of one call merge with what the turn itself said, so a plan can still relabel it", async () => {
  const chunk = { id: "c", object: "chat.completion.chunk", created: T0 / 1000, model: "m", user: "u" };
  await send(app, "merged", [
    plan("u", "free", T0 - DAY),
    { ...chunk, choices: [{ delta: {}, finish_reason: "stop" }] },
  ]);
  await send(app, "merged", [{ ...chunk, choices: [], usage: { prompt_tokens: 5, completion_tokens: 7 } }]);
  await send(app, "merged", [plan("u", "paid", T0 - HOUR)]);
  expect(await shownBy(app, "merged")).toEqual({ c: "paid" });
});

describe("a resend that only marks a turn refunded", () => {
  const mark = { type: "turn", id: "a", model: "gpt-4o", billing: "refunded" };
  const turns = [paid("a", { cache_read_tokens: 100 }), paid("b", { request_id: "a", ts: T0 + 1 })];

  test.each([
    ["with its time", [turns, [{ ...mark, ts: T0 }]]],
    ["with no time, months later", [turns, [mark], [mark], turns]],
    ["before the turn", [[{ ...mark, ts: T0 }], turns]],
    ["with its stop reason and one count", [turns, [{ ...mark, ts: T0, stop_reason: "length", output_tokens: 500 }]]],
  ])("keeps the counts and refunds that turn alone: %s", async (service, bodies) => {
    await send(app, "as sent", turns);
    await send(app, service, ...bodies);
    const [a, b] = (await turnsOf(app, "as sent")).map((each) => ({ ...each, service }));
    expect(await turnsOf(app, service)).toEqual([{ ...a, billing: "refunded" }, b]);
  });
});

describe("every way in", () => {
  const line = refund("=a");
  const own = { "turnlog.type": "billing", "turnlog.request_id": "=a", "turnlog.billing": "refunded" };
  test.each([
    ["logfmt", `ts=${iso(T0)} type=billing request_id="=a" billing=refunded`, ""],
    ["an envelope", JSON.stringify({ date: T0 / 1000, log: JSON.stringify(line) }), ""],
    ["CSV", `\ufefftype;Request ID;billing;charged;user\r\nBilling;'=a;Refunded;;\r\n`, ""],
    ["CSV and the query", `request_id,ts\n=a,${iso(T0)}\n`, "&type=billing&billing=refunded"],
    ["an OTLP body", JSON.stringify(logs([{ ts: T0, body: JSON.stringify(line) }])), ""],
    ["OTLP attributes", JSON.stringify(logs([{ ts: T0, body: "Refunded", attributes: line }])), ""],
    ["Turnlog's OTLP attributes", JSON.stringify(logs([{ ts: T0, attributes: own }])), ""],
    ["a mapping", JSON.stringify({ event: "charge.refunded", created: T0 / 1000, data: { job: "=a" } }), ""],
  ])("%s", async (service, body, query) => {
    const onRefund = { from: "event", equals: "charge.refunded" };
    const rules = [
      { ...onRefund, to: "type", value: "billing" },
      { ...onRefund, to: "billing", value: "refunded" },
      { from: "data.job", to: "request_id" },
    ];
    if (service === "a mapping") await saveMapping(app, { service, rules });
    await send(app, service, [paid("=a"), paid("b")]);
    const report = await post(app, body, `service=${service}${query}`);
    expect(report).toMatchObject({ accepted: 1, skipped: 0, errors: [], warnings: [] });
    expect(await shownBy(app, service)).toEqual({ "=a": "refunded", b: "paid" });
  });
});

test("a record that would mean nothing is rejected with what it lacks", async () => {
  const { errors } = await post(app, [
    record({ billing: "paid" }),
    record({ request_id: "a" }),
    record({ user: "u", billing: "refunded" }),
    record({ user: "u", charged: 1 }),
    refund("a", { charged: -1 }),
  ]);
  expect(errors.map(({ field, message }) => `${field}: ${message}`)).toEqual([
    "request_id: a billing record needs request_id, turn_id or user",
    "billing: a billing record needs billing or charged",
    "request_id: a refund needs request_id or turn_id: a plan is paid or free",
    "billing: a plan needs billing, and a charge needs request_id or turn_id",
    "charged: expected a number from 0 to 1000000000000, got -1",
  ]);
});

test("a call that its program files under billing is still a turn", async () => {
  await send(app, "topic", [turn("a", { type: "billing", user: "u" })]);
  expect(await shownBy(app, "topic")).toEqual({ a: null });
});

test("Sources counts the records that matched nothing, until their turns come", async () => {
  const records = [refund("a"), refund("late", { user: "v" }), plan("u", "free", T0), plan("v", "free", T0)];
  await send(app, "counted", [paid("a", { user: "u" })], records, records);
  expect((await sourceOf("counted")).billing).toEqual({
    ...{ for_actions: 2, unmatched: 1, last_unmatched: expect.any(String), plans: 2, unmatched_plans: 1 },
    latest_unmatched: [
      {
        ts: iso(T0 + 10 * MINUTE),
        env: null,
        user: "v",
        request_id: "late",
        turn_id: null,
        billing: "refunded",
        charged: null,
      },
    ],
  });
  await send(app, "counted", [paid("late", { user: "v" })]);
  expect((await sourceOf("counted")).billing).toMatchObject({ unmatched: 0, unmatched_plans: 0, latest_unmatched: [] });
});

test.each([
  [{ request_id: "a", billing: "refunded" }, true],
  [{ type: "refund", request_id: "a", amount: 10 }, true],
  [{ user_id: 7, billing: "free" }, true],
  [{ request_id: "a", msg: "GET /refunds", status: 200, refunded: false }, false],
])("a skipped line %j is warned of as a billing record: %s, however many others are skipped", async (line, warns) => {
  const service = JSON.stringify(line).replace(/\W/g, "");
  const ordinary = Array.from({ length: 60 }, (_, index) => ({ [`key${index}`]: 1 }));
  const { skipped, warnings } = await post(app, [...ordinary, line], `service=${service}`);
  expect([skipped, /looks like a billing record/.test(String(warnings))]).toEqual([61, warns]);
  expect((await sourceOf(service)).skipped_billing).toBe(warns);
});

test("a batch whose ids are too many for one constant finds its turns all the same", async () => {
  const ids = Array.from({ length: 3000 }, (_, index) => `${index}`.padEnd(200, "x"));
  const refunds = ids.slice(1).map((id) => refund(id));
  await send(
    app,
    "many",
    ids.map((id) => paid(id)),
    refunds,
  );
  const expected = ids.map((id, index) => [id, index === 0 ? "paid" : "refunded"]);
  expect(await shownBy(app, "many")).toEqual(Object.fromEntries(expected));
});
