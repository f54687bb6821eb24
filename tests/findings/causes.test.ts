import { beforeAll, expect, test } from "vitest";
import { Random } from "@/lib/demo/random";
import { readFindingTurns } from "@/lib/findings/finding-turns";
import { readProblems } from "@/lib/findings/problems";
import { respond, undo } from "@/lib/findings/respond";
import { countGroups } from "@/lib/queries/findings/impact";
import { datasetOf } from "@/lib/server/app";
import { DAY, HOUR, iso, MINUTE, NO_END } from "@/lib/time/units";
import { openTestApp } from "../support/app";
import { sendRecords } from "../support/send-records";
import { CUT, EMPTY, STARVED, startup, times, turns } from "./traffic";
import { END, rollUp } from "./world";

const app = await openTestApp();
const random = new Random(1);

const ago = (hours: number) => END - hours * HOUR;
const ALWAYS = { from: 0, to: NO_END };

/** A turn a minute for twelve hours. `vary` is given each one's number and age in hours. */
const traffic = (fields, vary) =>
  turns(random, { from: ago(12), to: END }, 720, (progress) => {
    const turn = Math.round(720 * progress);
    return { provider: "acme", cost_usd: 0.01, ...fields, ...vary(turn, (720 - turn) / 60) };
  });

/** From `hours` ago on, every fifth turn has the fault, and all have the fields of `change`. */
const breaking = (fields, hours: number, fault = CUT, change = {}) =>
  traffic(fields, (turn, age) => age <= hours && { ...change, ...(turn % 5 === 0 && fault) });

const read = async (service: string[], filters = {}, range = ALWAYS) =>
  readProblems(app, await datasetOf(app), { ...range, filters: { service, ...filters } });

/** For each problem, one field of each of its places. */
const spread = async (service: string[], field: string) =>
  (await read(service)).map(({ places }) => places.map(({ place }) => place[field][0]).sort()).sort();

async function answer(action, id: string, by: string, filters = {}, range = ALWAYS) {
  return respond(app, await datasetOf(app), { ...range, filters }, id, action, { by, note: "Known" });
}

const RELAPSING = { service: "relapse", model: "m-relapse" };
const WEEKS = { from: END - 44 * DAY, to: END };

beforeAll(async () => {
  const release = (env: string, model: string, hours: number) =>
    breaking({ service: "rollout", env, model, version: "5.0", user: "u-1" }, hours, CUT, { version: "5.1" });
  const versioned = (service: string, hours: number) =>
    breaking({ service, model: `m-${service}`, version: "0.9" }, hours, CUT, { version: "1.0" });
  await sendRecords(app, [
    ...release("staging", "m-a", 7),
    ...release("prod", "m-a", 2),
    ...release("prod", "m-b", 2),
    ...times(3, (index) => breaking({ service: `tenant-${index}`, model: "m-shared" }, 3)).flat(),
    ...breaking({ service: "tenant-3", model: "m-shared", provider: "another" }, 3),
    ...traffic({ service: "tenant-4", model: "m-shared" }, (turn, age) => age < 2.5 && turn % 12 === 0 && CUT),
    ...versioned("first", 5),
    ...versioned("second", 5),
    ...breaking({ service: "chronic", model: "m-c" }, 12),
    ...breaking({ service: "chronic", model: "m-d" }, 12),
    ...breaking({ service: "apart", model: "m-e", route: "early" }, 9),
    ...breaking({ service: "apart", model: "m-e", route: "late" }, 1),
    ...breaking({ service: "apart", model: "m-e", route: "empty" }, 1, EMPTY),
    ...breaking({ service: "marked", model: "m-f", env: "staging" }, 8),
    ...breaking({ service: "marked", model: "m-f", env: "prod" }, 4),
    { type: "marker", ts: ago(8), service: "marked", env: "staging", title: "New prompt" },
    { type: "marker", ts: ago(4), service: "marked", env: "prod", title: "New prompt" },
    ...breaking({ service: "mutes", model: "m-g", billing: "paid" }, 6, STARVED),
    ...traffic(RELAPSING, (turn, age) => (age <= 1 || (age <= 10 && age > 8)) && turn % 5 === 0 && CUT),
    ...traffic(
      { service: "partly", env: "prod", route: "a", model: "m-h" },
      (turn, age) => age <= 9 && age > 7 && turn % 5 === 0 && CUT,
    ),
    ...traffic(
      { service: "partly", env: "eu", route: "b", model: "m-h" },
      (turn, age) => age <= 3 && turn % 5 === 0 && CUT,
    ),
    { type: "marker", ts: ago(9), service: "partly", env: "prod", title: "New prompt" },
    { type: "marker", ts: ago(3), service: "partly", env: "eu", title: "New prompt" },
    startup(WEEKS, { service: "long", context_window: 1_000_000 }),
    ...turns(random, WEEKS, 44 * 24, () => ({ service: "long", model: "gpt-4o" })),
  ]);
  await rollUp(app);
  await app.episodes.catchUp(END);
}, 120_000);

test("a release is one problem across envs and models, with the onset and impact of the whole", async () => {
  const problems = await read(["rollout"]);
  expect(problems).toMatchObject([
    {
      title: "Truncation on 2 models of rollout/reply in prod and staging, after version 5.1: 132 turns in all.",
      impact: { turns: 84 + 24 + 24, users: 1, at_least: false },
      onset: { at: iso(ago(7)), version: { name: "5.1" } },
      places: [{ place: { env: ["staging"] }, turns: 84 }, { turns: 24 }, { turns: 24 }],
      episodes: [{ began: iso(ago(2)) }, { began: iso(ago(2)) }, { began: iso(ago(7)) }],
    },
  ]);
  const [lastHour] = await read(["rollout"], {}, { from: ago(1), to: END });
  expect(lastHour).toMatchObject({ id: problems[0].id, onset: problems[0].onset, impact: { turns: 36 } });
});

test("one provider's model is one problem across services, thin ones too, and another provider's is not", async () => {
  const tenants = times(5, (index) => `tenant-${index}`);
  expect(await spread(tenants, "service")).toEqual([["tenant-0", "tenant-1", "tenant-2", "tenant-4"], ["tenant-3"]]);
});

test("a reader of one service or env learns nothing of the others", async () => {
  const own = await read(["tenant-2"]);
  expect(own).toMatchObject([{ impact: { turns: 36 }, findings: { length: 1 } }]);
  expect(JSON.stringify(own)).not.toMatch(/tenant-[^2]/);
  const prod = await read(["rollout"], { env: ["prod"] });
  expect(prod).toMatchObject([{ impact: { turns: 48 }, onset: { at: iso(ago(2)) } }]);
  expect(JSON.stringify(prod)).not.toContain("staging");
});

test("a change that is marked in each env in turn is one problem", async () => {
  expect(await spread(["marked"], "env")).toEqual([["prod", "staging"]]);
});

test("a problem that goes on is open in a range that holds only a place where it has ended", async () => {
  const early = await read(["partly"], {}, { from: ago(10), to: ago(5) });
  expect(early).toMatchObject([{ state: "open", places: [{ place: { env: ["prod"] }, state: "resolved" }] }]);
  await answer("acknowledge", (await read(["partly"]))[0].id, "on-call");
  expect(await read(["partly"], {}, { from: ago(10), to: ago(5) })).toMatchObject([{ state: "acknowledged" }]);
});

test("a version's name, the start of the records, or a model alone make no common cause", async () => {
  expect(await spread(["first", "second"], "service")).toEqual([["first"], ["second"]]);
  expect(await spread(["chronic"], "model")).toEqual([["m-c"], ["m-d"]]);
  expect(await spread(["apart"], "route")).toEqual([["early"], ["empty"], ["late"]]);
});

test("acknowledging staging leaves production open", async () => {
  const [{ id }] = await read(["rollout"]);
  await answer("acknowledge", id, "on-call", { env: ["staging"] });
  expect(await read(["rollout"])).toMatchObject([
    { state: "open", places: [{ state: "acknowledged" }, { state: "open" }, { state: "open" }] },
  ]);
  await answer("acknowledge", id, "on-call");
  expect(await read(["rollout"])).toMatchObject([{ state: "acknowledged" }]);
});

test("an acknowledgement is for the episode that goes on, from whatever range it is made", async () => {
  const [{ id }] = await read(["relapse"]);
  const acknowledgers = async () => (await read(["relapse"]))[0].episodes.map((each) => each.acknowledgement?.by);
  await answer("acknowledge", id, "past", {}, { from: ago(11), to: ago(7) });
  expect(await acknowledgers()).toEqual(["past", undefined]);
  await answer("acknowledge", id, "elsewhere", {}, { from: 0, to: 1 });
  expect(await acknowledgers()).toEqual(["elsewhere", undefined]);
  await undo(app, await datasetOf(app), { from: 0, to: 1, filters: {} }, id, "acknowledge");

  // Older releases stored only when it was made.
  const data = { findingId: id, action: "acknowledge", kind: "truncation", title: "", place: "{}", by: "earlier" };
  await app.settings.findingAction.create({ data: { ...data, at: new Date(ago(9)) } });
  expect(await acknowledgers()).toEqual([undefined, "earlier"]);
  expect(await read(["relapse"])).toMatchObject([{ state: "open", head: { reopened: true, turns: 24 + 12 } }]);
});

test("unmuting a problem leaves a colleague's separate mute", async () => {
  const [{ id, findings }] = await read(["mutes"]);
  const refunds = findings.find(({ kind }) => kind === "paid_broken");
  await answer("mute", refunds.id, "billing");
  await answer("mute", id, "on-call");
  await undo(app, await datasetOf(app), { ...ALWAYS, filters: {} }, id, "mute");
  const muters = (await read(["mutes"]))
    .flatMap((problem) => problem.findings)
    .map(({ kind, mute }) => [kind, mute?.by]);
  expect(muters).toEqual([
    ["reasoning_starvation", undefined],
    ["truncation", undefined],
    ["paid_broken", "billing"],
  ]);
});

test("an episode of six weeks is counted whole, and to the turn in any part", async () => {
  const [whole] = await read(["long"]);
  expect(whole).toMatchObject({ impact: { turns: 44 * 24, at_least: false }, episodes: { length: 1 } });
  const [part] = await read(["long"], {}, { from: END - 40 * DAY - MINUTE, to: END - 2 * DAY });
  expect(part).toMatchObject({ impact: { turns: 38 * 24, at_least: false }, onset: whole.onset });
});

test("past the raw rows that it may read, a count keeps its turns and dollars, and says that users are a least", async () => {
  const [{ head }] = await read(["long"]);
  const sets = await readFindingTurns(app, new URLSearchParams({ finding: head.id }), { ...ALWAYS, filters: {} });
  const [count] = await countGroups(await datasetOf(app), {}, [sets], 100);
  expect(count).toMatchObject({
    turns: head.turns,
    dollars: expect.closeTo(head.impact.cost_usd, 8),
    onlyLatest: true,
  });
  expect(count.users).toBeLessThan(head.impact.users);
});
