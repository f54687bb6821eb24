import * as fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { demoRecords } from "@/lib/demo/demo-records";
import { Random } from "@/lib/demo/random";
import { explain, peersOf, readContrast } from "@/lib/queries/explain/explain";
import { rankDifferences } from "@/lib/queries/explain/rank";
import { type FieldCounts, valueCounts } from "@/lib/queries/explain/value-counts";
import { readParameters } from "@/lib/queries/parameters";
import type { Filters } from "@/lib/records/dimensions";
import { CUT_OUTCOMES, OUTCOMES, type Outcome } from "@/lib/records/outcome";
import { datasetOf } from "@/lib/server/app";
import { DAY } from "@/lib/time/units";
import { openTestApp } from "../support/app";
import { ALL_TIME, anySelection, fieldOf, fillWorld, START, selected, send } from "./world";

const app = await openTestApp();

test("every value's counts equal a count of the turns themselves", async () => {
  const { data, turns } = await fillWorld(app, 1);
  const contrasts = fc.record({ outcomes: fc.subarray([...OUTCOMES], { minLength: 1 }), judgedOnly: fc.boolean() });
  const property = fc.property(anySelection, contrasts, async (selection, contrast) => {
    const compared = selected(turns, selection).filter((turn) => turn.judged || !contrast.judgedOnly);
    const tally = (some: typeof turns) => {
      const bad = some.filter((turn) => contrast.outcomes.includes(turn.outcome)).length;
      return { bad, rest: some.length - bad };
    };
    const { total, fields } = await valueCounts(data, selection, contrast);
    expect(total).toEqual(tally(compared));
    expect(fields.map(({ field }) => field).sort()).toEqual(
      "context_window env instance max_output_tokens model provider purpose route service tag.lang version".split(" "),
    );
    for (const { field, distinct, values } of fields) {
      const names = [...new Set(compared.map((turn) => fieldOf(turn, field)))];
      const expected = names.map((value) => ({ value, ...tally(compared.filter((t) => fieldOf(t, field) === value)) }));
      expect(new Set(values)).toEqual(new Set(expected));
      expect(distinct).toBe(names.length);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});

test("the outcome filter names the bad turns, and without one they are the broken turns", () => {
  const contrastOf = (text: string) => {
    const query = new URLSearchParams(text);
    return readContrast(query, readParameters(query, ["only"]).selection);
  };
  expect(contrastOf("outcome=error&outcome=Empty")).toEqual({ outcomes: ["error", "empty"], judgedOnly: false });
  expect(contrastOf("outcome=starved&only=judged")).toEqual({ outcomes: ["starved"], judgedOnly: true });
  expect(contrastOf("")).toEqual({ outcomes: ["truncated", "starved", "empty"], judgedOnly: true });
  expect(() => contrastOf("only=retry")).toThrow(/^only: expected judged/);
});

describe("on the demo", () => {
  const now = START + 40 * DAY;
  beforeAll(() => {
    const records = [...demoRecords(now, 7)];
    return send(
      app,
      records.filter(({ service }) => service === "video" || service === "hermes"),
    );
  });

  async function differences(filters: Filters, outcomes: readonly Outcome[], days: number) {
    const selection = peersOf({ from: now - days * DAY, to: now, filters });
    return (await explain(await datasetOf(app), selection, { outcomes, judgedOnly: false }, 10)).differences;
  }

  test.each([0.25, 1, 7])("each fault's cause comes first over %s days", async (days) => {
    for (const outcomes of [["starved"], ["truncated"], CUT_OUTCOMES] as const) {
      const [first] = await differences({ service: ["video"] }, outcomes, days);
      expect(first).toMatchObject({ field: "tag.lang", value: "zh", share_in_bad: 1 });
    }
    const [blank] = await differences({ service: ["video"] }, ["empty"], days);
    expect(blank).toMatchObject({ field: "model", value: "moonshotai/kimi-k2.5" });

    // The missing cap marks the very same turns, and loses the tie.
    expect(await differences({ service: ["hermes"], route: ["gateway"] }, ["truncated"], days)).toMatchObject([
      { field: "route", value: "gateway", share_in_bad: 1 },
      { field: "max_output_tokens", value: null, share_in_bad: 1 },
    ]);
  });
});

describe("what is left out", () => {
  async function explained(service: string, turns: number, fieldsOf: (index: number) => object) {
    const base = { service, model: "m", stop_reason: "stop" };
    await send(
      app,
      Array.from({ length: turns }, (_, id) => ({ ...base, id: `${id}`, ts: START + 20 * DAY + id, ...fieldsOf(id) })),
    );
    const selection = { ...ALL_TIME, filters: { service: [service] } };
    const answer = await explain(await datasetOf(app), selection, { outcomes: ["truncated"], judgedOnly: false }, 10);
    return answer.differences.map(({ field, value }) => `${field}=${value}`);
  }
  const cutIf = (isCut: boolean) => (isCut ? { stop_reason: "length" } : {});

  test("ids, by their name or by their number of values", async () => {
    const found = await explained("ids", 2000, (index) => {
      const [chat, party] = [`c${Math.floor(index / 20)}`, index < 100 ? "one" : "other"];
      const tags = { chat, nonce: `n${index}`, userId: party, "app.session": party, trace_id: party, region: party };
      return { ...cutIf(index < 100), tags, user: party, session: party, billing: index < 100 ? "refunded" : "paid" };
    });
    expect(found).toEqual(["tag.region=one"]);
  });

  test("but not one value among many that has most of the bad turns", async () => {
    const found = await explained("tenants", 2000, (index) => ({
      ...cutIf(index % 100 === 7 || index === 500),
      tags: { tenant: `t${index % 100}` },
    }));
    expect(found).toEqual(["tag.tenant=t7"]);
  });

  test("nor the lack of a tag", async () => {
    const found = await explained("untagged", 400, (index) => (index % 4 ? { tags: { effort: "low" } } : cutIf(true)));
    expect(found).toEqual(["tag.effort=null"]);
  });

  test("everything, when there is no other side to compare with", async () => {
    expect(await explained("all-bad", 50, (index) => ({ ...cutIf(true), route: `r${index % 2}` }))).toEqual([]);
    expect(await explained("all-good", 50, (index) => ({ route: `r${index % 2}` }))).toEqual([]);
  });
});

describe("ranking", () => {
  /** Six tags of 2 to 200 values. A turn is bad at `rate`, or at `boost` times that under the first value of `tag.4`. */
  function simulated(random: Random, turns: number, rate: number, boost: number) {
    const fields = [2, 3, 4, 10, 40, 200].map((distinct) => ({
      field: `tag.${distinct}`,
      distinct,
      values: Array.from({ length: distinct }, (_, value) => ({ value: `v${value}`, bad: 0, rest: 0 })),
    })) as FieldCounts[];
    const total = { bad: 0, rest: 0 };
    for (let turn = 0; turn < turns; turn++) {
      const picks = fields.map(({ values }) => random.pick(values));
      const side = random.chance(picks[2]?.value === "v0" ? rate * boost : rate) ? "bad" : "rest";
      for (const tally of [total, ...picks]) tally[side]++;
    }
    return rankDifferences(fields, total);
  }

  test("chance alone seldom yields a difference", () => {
    const random = new Random("noise");
    const runs = Array.from({ length: 500 }, () =>
      simulated(random, random.pick([50, 500, 3000]), random.pick([0.005, 0.02, 0.1]), 1),
    );
    expect(runs.filter((differences) => differences.length > 0).length).toBeLessThanOrEqual(10);
  });

  test("a real cause comes first", () => {
    const random = new Random("signal");
    for (let run = 0; run < 50; run++) {
      expect(simulated(random, 3000, 0.005, 15)[0]).toMatchObject({ field: "tag.4", value: "v0" });
    }
  });

  test("a trivial gap is dropped, however many turns prove it", () => {
    const values = [
      { value: "a", bad: 56_000, rest: 5_000_000 },
      { value: "b", bad: 44_000, rest: 5_000_000 },
    ];
    expect(rankDifferences([{ field: "route", distinct: 2, values }], { bad: 100_000, rest: 10_000_000 })).toEqual([]);
  });
});
