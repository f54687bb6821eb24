import { beforeAll, expect, test } from "vitest";
import { readFindingTurns } from "@/lib/findings/finding-turns";
import { readProblems } from "@/lib/findings/problems";
import type { Finding } from "@/lib/findings/types";
import type { Dataset } from "@/lib/queries/dataset";
import { explain, peersOf } from "@/lib/queries/explain/explain";
import { RAW_ROWS, rowsInGroups } from "@/lib/queries/findings/turn-sets";
import type { ListedTurn } from "@/lib/queries/listed-turn";
import { HIGHEST_LIMIT } from "@/lib/queries/parameters";
import { allTurns, listTurns } from "@/lib/queries/turns";
import { datasetOf } from "@/lib/server/app";
import { sql } from "@/lib/store/sql";
import { DAY, MINUTE, NO_END } from "@/lib/time/units";
import { openTestApp } from "../support/app";
import { FAULTS } from "./faults";
import { INNOCENTS } from "./innocents";
import { play, problemsIn, rollUp, SPAN } from "./world";

const app = await openTestApp();

const RANGES = {
  "all time": { from: 0, to: NO_END },
  "the last hour and a bit": { from: SPAN.to - 67 * MINUTE - 1234, to: NO_END },
  "the middle": { from: SPAN.from + 71 * MINUTE + 567, to: SPAN.to - 43 * MINUTE - 89 },
};

let data: Dataset;
let listed: Map<string, ListedTurn>;
const nameTurn = ({ service, id }) => `${service} ${id}`;
let whole: Map<string, Finding>;
const read = async (range, filters = {}) => readProblems(app, data, { ...range, filters }, SPAN.to);
const findingsIn = (problems): Finding[] => problems.flatMap(({ findings }) => findings);

/** What a finding's link asks for. */
function follow({ turn_search, scope }: Finding, range) {
  const query = new URLSearchParams(Object.entries(turn_search).map(([name, [value]]) => [name, value]));
  return readFindingTurns(app, query, { ...range, filters: scope });
}

/** The turns of each group of sets. One query for all takes a fraction of the time that a list for each would. */
async function listEach(groups) {
  const rows = rowsInGroups(data, groups, RAW_ROWS.rows(data, groups.flat(), {}));
  const answer = await data.engine.query(sql`SELECT set_group, service, id FROM ${rows}`);
  const byGroup = Map.groupBy(answer.data, ({ set_group }) => set_group);
  return groups.map((_, index) => (byGroup.get(index) ?? []).map((row) => listed.get(nameTurn(row))));
}

function tally(turns) {
  const priced = turns.filter(({ cost_usd }) => cost_usd !== null);
  return {
    turns: turns.length,
    users: new Set(turns.flatMap(({ user }) => user || [])).size || null,
    unpriced_turns: turns.length - priced.length,
    cost_usd:
      priced.length === 0
        ? null
        : expect.closeTo(
            priced.reduce((sum, { cost_usd }) => sum + cost_usd, 0),
            8,
          ),
  };
}

/** Extra dollars are not those of the turns. */
function expectImpact(impact, turns, title: string) {
  const { cost_usd, ...counts } = tally(turns);
  expect.soft(impact, title).toMatchObject({ ...counts, ...(impact.cost_is === "spent" && { cost_usd }) });
}

beforeAll(async () => {
  await play(app, [...FAULTS, ...INNOCENTS]);
  await rollUp(app);
  whole = new Map(findingsIn(await problemsIn(app, {}, RANGES["all time"], SPAN.to)).map((each) => [each.id, each]));
  data = await datasetOf(app);
  const pages = await Array.fromAsync(
    allTurns(data, { ...RANGES["all time"], filters: {} }, { only: ["with_readings"] }),
  );
  listed = new Map(pages.flat().map((turn) => [nameTurn(turn), turn]));
}, 120_000);

test.each(Object.entries(RANGES))(
  "in %s, findings and problems count the turns that they list",
  async (_, range) => {
    const problems = await read(range);
    expect(problems.length).toBeGreaterThan(10);
    const linked = findingsIn(problems).filter(({ turn_search }) => turn_search);
    const lists = await listEach(await Promise.all(linked.map((finding) => follow(finding, range))));
    const turnsOf = new Map(linked.map((finding, index) => [finding, lists[index]]));
    for (const [{ impact, title }, turns] of turnsOf) expectImpact(impact, turns, title);
    for (const { findings, impact, title } of problems) {
      if (!findings.every((finding) => turnsOf.has(finding))) continue;
      expectImpact(impact, [...new Set(findings.flatMap((finding) => turnsOf.get(finding)))], title);
    }
  },
  120_000,
);

test("a title that counts bad turns counts those of its finding", () => {
  for (const { title, turns } of whole.values()) {
    const [, stated] = /\(([\d,]+) of [\d,]+\)/.exec(title) ?? [];
    if (stated && !title.includes("this range")) expect.soft(Number(stated.replaceAll(",", "")), title).toBe(turns);
  }
});

test("no range moves an onset or changes a state", async () => {
  const standing = ({ onset, state, resolved_at, reopened, severity }) => ({
    onset,
    state,
    resolved_at,
    reopened,
    severity,
  });
  const all = await read(RANGES["all time"]);
  const episodes = new Map(all.flatMap((problem) => problem.episodes.map((episode) => [episode.id, episode])));
  for (const range of [...Object.values(RANGES), { from: SPAN.to - DAY, to: SPAN.to }]) {
    for (const problem of await read(range)) {
      for (const { impact: _impact, title: _title, ...episode } of problem.episodes) {
        expect(episodes.get(episode.id)).toMatchObject(episode);
      }
      for (const finding of problem.findings.filter(({ id, episode }) => whole.get(id).episode === episode)) {
        expect(standing(finding)).toEqual(standing(whole.get(finding.id)));
        expect(problem.onset).toEqual(all.find(({ findings }) => findings.some(({ id }) => id === finding.id)).onset);
      }
    }
  }
});

test("a title whose episode a range cuts says how much of it is there", async () => {
  const cut = findingsIn(await read(RANGES["the middle"])).filter(({ id, turns }) => turns !== whole.get(id).turns);
  expect(cut.length).toBeGreaterThan(10);
  for (const { title, turns } of cut) expect.soft(title).toContain(turns.toLocaleString("en"));
});

test("the list of turns and what is different are about a finding's own turns", async () => {
  const range = RANGES["the middle"];
  const ofEachKind = new Map(
    findingsIn(await read(range)).flatMap((each) => (each.turn_search ? [[each.kind, each]] : [])),
  );
  const check = async (finding) => {
    const sets = await follow(finding, range);
    const own = await listTurns(data, { ...range, filters: finding.scope }, { sets }, HIGHEST_LIMIT);
    expectImpact(finding.impact, own.turns, finding.title);
    const peers = peersOf({ ...range, filters: finding.place });
    const { bad_turns, rest_turns } = await explain(data, peers, { outcomes: [], judgedOnly: false, turns: sets }, 5);
    const { turns } = await listTurns(data, peers, {}, HIGHEST_LIMIT);
    expect
      .soft([bad_turns, Math.min(HIGHEST_LIMIT, bad_turns + rest_turns)], finding.title)
      .toEqual([finding.turns, turns.length]);
  };
  await Promise.all(ofEachKind.values().map(check));
}, 120_000);
