import { afterEach, expect, test, vi } from "vitest";
import { healthyRecords } from "@/lib/demo/healthy/healthy-records";
import { Random } from "@/lib/demo/random";
import { act } from "@/lib/findings/actions";
import { changeThresholds } from "@/lib/findings/thresholds";
import { cost } from "@/lib/queries/cost";
import { datasetOf } from "@/lib/server/app";
import { DAY, HOUR, iso, MINUTE } from "@/lib/time/units";
import { openTestApp } from "../support/app";
import { sendRecords } from "../support/send-records";
import { CUT, EMPTY, STARVED, startup, turns } from "./traffic";
import { END, problemsIn, rollUp, SEED, SPAN } from "./world";

const app = await openTestApp();
const random = new Random(SEED);
afterEach(() => vi.useRealTimers());

const hours = (first: number, end: number) => ({ from: SPAN.from + first * HOUR, to: SPAN.from + end * HOUR });
const send = (service: string, records) =>
  sendRecords(
    app,
    records.map((record) => ({ ...record, service })),
  );
const read = (service: string, span = SPAN, now = span.to) => problemsIn(app, { service: [service] }, span, now);
const kindsOf = ({ findings }) => findings.map(({ kind }) => kind);

/** 200 turns, of which every tenth from the first has these fields. */
const failing = (span, fields, all = {}) =>
  turns(random, span, 200, (progress) => ({ ...all, ...(Math.round(200 * progress) % 10 === 0 && fields) }));

test("findings that share turns are one problem, and others stay apart", async () => {
  await send("two", [
    ...failing(SPAN, STARVED, { billing: "paid" }),
    ...failing(SPAN, EMPTY, { route: "other" }),
    ...failing(SPAN, CUT, { route: "other" }),
  ]);
  expect((await read("two")).map(kindsOf)).toEqual([
    ["reasoning_starvation", "truncation", "paid_broken"],
    ["empty_replies"],
    ["truncation"],
  ]);
  expect((await problemsIn(app, { service: ["two"], route: ["other"], outcome: ["empty"] })).map(kindsOf)).toEqual([
    ["empty_replies"],
  ]);
});

test("impact agrees with the cost audit, and what is unknown is null", async () => {
  await send("paid", [
    ...failing(SPAN, CUT, { billing: "paid" }),
    ...failing(SPAN, CUT, { model: "unlisted", user: undefined }),
  ]);
  const findings = (await read("paid")).flatMap((problem) => problem.findings);
  const paid = findings.find(({ kind }) => kind === "paid_broken");
  const { total } = await cost(await datasetOf(app), { ...SPAN, filters: paid.scope }, { groupBy: [], limit: 1 });
  expect(paid.impact).toMatchObject({
    turns: 20,
    users: total.paid_broken.users,
    cost_usd: total.paid_broken.cost_usd,
  });
  const unlisted = findings.find(({ kind, place }) => kind === "truncation" && place.model[0] === "unlisted");
  expect(unlisted.impact).toMatchObject({ turns: 20, users: null, cost_usd: null, unpriced_turns: 20 });
});

test("the onset names the version and marker just before, and no other", async () => {
  const marker = (ts, title, fields = {}) => ({ type: "marker", ts, title, ...fields });
  const { from } = hours(2, 4);
  await send("onset", [
    ...turns(random, hours(-20, 2), 400, () => ({ version: "1" })),
    ...failing(hours(2, 4), CUT, { version: "2" }),
    marker(from - 10 * HOUR, "Long before"),
    marker(from - 5 * MINUTE, "Deploy 2"),
    marker(from - MINUTE, "Elsewhere", { route: "other" }),
    marker(from + HOUR, "After"),
  ]);
  const onset = { at: iso(from), version: { name: "2", previous: "1" }, marker: { title: "Deploy 2" } };
  const [[whole], [late]] = [await read("onset"), await read("onset", hours(3, 4))];
  expect(whole.head.onset).toMatchObject(onset);
  expect(late.head).toMatchObject({ id: whole.id, onset, first_seen: iso(from + HOUR) });
});

test("a finding is acknowledged, resolves on healthy traffic only, and reopens with the same id", async () => {
  await send("life", failing(hours(0, 1), CUT));
  const [opened] = await read("life", SPAN, hours(0, 1).to);
  expect(opened).toMatchObject({ state: "open", live: true });

  vi.setSystemTime(hours(0, 1).to);
  await act(app.settings, "acknowledge", opened.findings, { by: "on-call" });
  vi.useRealTimers();
  expect(await read("life")).toMatchObject([{ id: opened.id, state: "acknowledged", live: false }]);

  await send("life", turns(random, hours(1, 3), 400));
  expect(await read("life")).toMatchObject([{ id: opened.id, state: "resolved" }]);

  await send("life", failing(hours(3, 4), CUT));
  const [{ head }] = await read("life");
  expect(head).toMatchObject({
    id: opened.id,
    state: "open",
    reopened: true,
    live: true,
    turns: 40,
    acknowledgement: null,
  });
  expect(head.spells).toHaveLength(2);
});

test("an acknowledgement ends with the episode that has resolved, and with nothing else", async () => {
  await send("acks", [...failing(hours(0, 1), CUT), ...failing(hours(0, 1), CUT, { route: "other" })]);
  await act(app.settings, "acknowledge", (await read("acks"))[0].findings, { by: "on-call" });
  await send("acks", turns(random, hours(1, 3), 400));
  const [problem] = await read("acks", SPAN, Date.now() + 1);
  expect(problem.state).toBe("acknowledged");
  expect(problem.findings.map(({ state, acknowledgement }) => [state, acknowledgement?.by])).toEqual([
    ["acknowledged", "on-call"],
    ["resolved", undefined],
  ]);
});

test("a mute runs out, and does not hide a new fault in the same turns", async () => {
  const own = { model: "gpt-4.1" };
  await send("muted", [startup(SPAN, { context_window: 1_000_000 }), ...turns(random, hours(0, 2), 100, () => own)]);
  await act(app.settings, "mute", (await read("muted"))[0].findings, {
    by: "on-call",
    note: "Deliberate",
    length: HOUR,
  });
  await send("muted", failing(hours(2, 4), CUT, own));
  expect(await read("muted", SPAN, Date.now())).toMatchObject([
    { muted: false, head: { kind: "truncation" } },
    { muted: true, head: { kind: "window_mismatch", mute: { reason: "Deliberate" } } },
  ]);
  expect(await read("muted", SPAN, Date.now() + 2 * HOUR)).toMatchObject([{ muted: false }]);
});

test("a window that is put right resolves, and late lines do not reopen it", async () => {
  const declared = { context_window: 1_000_000 };
  await send("patched", [
    startup(SPAN, declared),
    startup(hours(2, 4), declared),
    ...turns(random, hours(2, 4), 50, () => declared),
  ]);
  await send("patched", turns(random, hours(0, 1.9), 50));
  expect(await read("patched")).toMatchObject([{ severity: "info", state: "resolved", head: { turns: 50 } }]);
});

test("thresholds and the budget take effect at once", async () => {
  await send("tuned", failing(SPAN, EMPTY, { billing: "free" }));
  await changeThresholds(app.settings, { empty_rate: 0.2, free_daily_budget_usd: 0.5 });
  const tuned = await read("tuned");
  await changeThresholds(app.settings, { empty_rate: null, free_daily_budget_usd: null });
  expect(tuned.map(({ head }) => head.title)).toEqual([expect.stringContaining("past the daily budget of $0.50")]);
  expect((await read("tuned")).map(kindsOf)).toEqual([["empty_replies"]]);
});

/** Each five minutes' turns arrive as they end. */
async function sendLive(service: string, { from, to }, fields = {}) {
  for (let start = from; start < to; start += 5 * MINUTE) {
    const records = turns(random, { from: start, to: start + 4 * MINUTE }, 10, () => fields);
    vi.setSystemTime(start + 4 * MINUTE);
    await send(service, records);
  }
  vi.useRealTimers();
}

test("a live service that stops is a blind spot until it sends again, and one instance is not", async () => {
  // Arrival times never run backwards in one process, so these hours lie ahead of all the others.
  const ahead = (first: number, end: number) => ({ from: END + (4 + first) * HOUR, to: END + (4 + end) * HOUR });
  await sendLive("stops", ahead(0, 1.5), { instance: "a" });
  expect(await read("stops", ahead(0, 1.6))).toEqual([]);
  const [silent] = await read("stops", ahead(0, 2));
  expect(silent).toMatchObject({
    severity: "warning",
    live: true,
    head: { title: expect.stringContaining("nothing for 31 minutes") },
  });
  await sendLive("stops", ahead(2, 2.5), { instance: "b" });
  expect(await read("stops", ahead(0, 2.5))).toMatchObject([{ id: silent.id, state: "resolved" }]);
  expect(await problemsIn(app, { service: ["stops"], instance: ["a"] }, ahead(0, 2.5))).toEqual([]);
});

test("the demo's healthy traffic raises nothing above a note", async () => {
  const days = { from: END - 3 * DAY, to: END };
  const records = [...healthyRecords(days, 6000, Number(SEED))];
  await sendRecords(app, records);
  await rollUp(app);
  const service = [...new Set(records.map((record) => record.service))];
  for (const length of [HOUR, DAY, 3 * DAY]) {
    const problems = await problemsIn(app, { service }, { from: END - length, to: END });
    expect(problems.filter(({ severity }) => severity !== "info").map(({ head }) => head.title)).toEqual([]);
  }
});
