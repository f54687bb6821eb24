import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Random } from "@/lib/demo/random";
import { DEFAULT_THRESHOLDS } from "@/lib/findings/thresholds";
import { readCaps, whatIf } from "@/lib/queries/what-if";
import { datasetOf } from "@/lib/server/app";
import { DAY } from "@/lib/time/units";
import { openTestApp } from "../support/app";
import { ALL_TIME, about, anySelection, fillWorld, ratesOf, START, selected, send, sum, type WorldTurn } from "./world";

const app = await openTestApp();
const { data, turns } = await fillWorld(app, 2);

const wasCut = (turn: WorldTurn) => turn.outcome === "truncated" || turn.outcome === "starved";
const lengthOf = (turn: WorldTurn) => turn.output_tokens as number;

const limits = { general: DEFAULT_THRESHOLDS, services: {} };
const tryCaps = (dataset, selection, caps) =>
  whatIf(dataset, selection, { caps: () => caps, threshold: 0.005, limits });

/** It wrote nothing, or stopped well short of its own cap. No window in this world is ever full. */
const metOtherLimit = (turn: WorldTurn) =>
  wasCut(turn) && (lengthOf(turn) === 0 || lengthOf(turn) + 64 < (turn.max_output_tokens ?? 0));

function naiveEffect(measured: WorldTurn[], cap: number) {
  const sure = measured.filter(
    (turn) =>
      lengthOf(turn) > cap ||
      metOtherLimit(turn) ||
      (wasCut(turn) && (lengthOf(turn) === cap || (turn.max_output_tokens ?? 0) >= cap)),
  );
  const doubtful = measured.filter((turn) => !sure.includes(turn) && (wasCut(turn) || turn.outcome === "suspect"));
  const longer = doubtful.filter((turn) => turn.billing === "free" && lengthOf(turn) < cap);
  const shorter = measured.filter((turn) => turn.billing === "free" && lengthOf(turn) > cap);
  const dollars = (some: WorldTurn[]) =>
    some.length > 0 && !some.some(ratesOf)
      ? null
      : sum(some.map((turn) => (Math.abs(cap - lengthOf(turn)) * (ratesOf(turn)?.output ?? 0)) / 1e6));
  const most = sure.length + doubtful.length;
  return {
    cap,
    cut_turns: { least: sure.length, most },
    cut_share: { least: sure.length / measured.length, most: most / measured.length },
    free: {
      longer_turns: longer.length,
      added_usd: { least: dollars(longer) === null ? null : 0, most: about(dollars(longer)) },
      shorter_turns: shorter.length,
      saved_usd: about(dollars(shorter)),
      unpriced_turns: [...longer, ...shorter].filter((turn) => !ratesOf(turn)).length,
    },
  };
}

test("any cap's effect equals a replay of the turns one by one", async () => {
  const anyCaps = fc.uniqueArray(fc.oneof(fc.integer({ min: 1, max: 200 }), fc.constantFrom(100, 120, 150)), {
    minLength: 1,
  });
  const property = fc.property(anySelection, anyCaps, async (selection, caps) => {
    const judged = selected(turns, selection).filter((turn) => turn.judged);
    const measured = judged.filter((turn) => turn.output_tokens !== undefined);
    expect(await tryCaps(data, selection, caps)).toMatchObject({
      turns: measured.length,
      cut_turns: measured.filter(wasCut).length,
      cut_by_other_limits: measured.filter(metOtherLimit).length,
      free_turns: measured.filter((turn) => turn.billing === "free").length,
      turns_without_output_tokens: judged.length - measured.length,
      caps: caps.map((cap) => naiveEffect(measured, cap)),
    });
  });
  await fc.assert(property, { seed: 2, numRuns: 25 });
});

test("the bounds hold what really happens when the hidden lengths are known", async () => {
  const random = new Random("needs");
  const needs = Array.from({ length: 1000 }, () => random.around(900, 0.8));
  const place = { service: "known", model: "own-small", billing: "free", max_output_tokens: 1500 };
  const records = needs.map((need, id) => {
    const reply = { output_tokens: Math.min(need, 1500), stop_reason: need > 1500 ? "length" : "stop" };
    return { ...place, ...reply, id: `${id}`, ts: START + 10 * DAY };
  });
  await send(app, records);
  const selection = { ...ALL_TIME, filters: { service: ["known"] } };
  const answer = await tryCaps(await datasetOf(app), selection, [700, 1499, 1501, 3000, 8000]);

  for (const { cap, cut_turns, free } of answer.caps) {
    const cut = needs.filter((need) => need > cap).length;
    const change = sum(needs.map((need) => Math.min(need, cap) - Math.min(need, 1500))) * 4e-6;
    if (cap < 1500) {
      expect(cut_turns).toEqual({ least: cut, most: cut });
      expect(free.saved_usd).toBeCloseTo(-change, 9);
    } else {
      expect(cut_turns.least).toBeLessThanOrEqual(cut);
      expect(cut_turns.most).toBeGreaterThanOrEqual(cut);
      expect(free.added_usd.most).toBeGreaterThanOrEqual(change - 1e-12);
    }
  }
});

test("with no turns a share is unknown, not zero", async () => {
  const answer = await tryCaps(data, { ...ALL_TIME, filters: { route: ["none-such"] } }, [100]);
  expect(answer).toMatchObject({
    turns: 0,
    caps: [{ cap: 100, cut_share: { least: null, likely: null, most: null } }],
    why_no_suggestion: "no_turns",
  });
});

test("a missing or bad cap is refused by name", () => {
  expect(readCaps(new URLSearchParams("cap=8000&cap=1500&cap=8000"))).toEqual([1500, 8000]);
  for (const query of ["", "cap=", "cap=0", "cap=8k", "cap=-1", "cap=2147483648", "cap=1&".repeat(33)]) {
    expect(() => readCaps(new URLSearchParams(query))).toThrow(/^cap: /);
  }
});
