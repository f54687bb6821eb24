import { expect, test } from "vitest";
import { RollupBuilder } from "@/lib/store/rollups/builder";
import { LENGTHS, TOTALS } from "@/lib/store/rollups/definitions";
import { ROLLUPS } from "@/lib/store/rollups/list";
import { sum } from "@/lib/store/rollups/rollup";
import { rowsOf } from "@/lib/store/rollups/rows";
import { sweepPieces } from "@/lib/store/rollups/sweep";
import { createRollupTables, dropOtherRollups, tableOf } from "@/lib/store/rollups/tables";
import { identifier, sql } from "@/lib/store/sql";
import { DAY, floorTo } from "@/lib/time/units";
import { post } from "../ingest/posting";
import { openTestApp } from "../support/app";

const app = await openTestApp();
const { engine } = app.store;
const from = floorTo(Date.now(), DAY) - 2 * DAY;

/** What a start does under a release that has this version of the histogram's rollup. */
async function startWith(lengths) {
  ROLLUPS[ROLLUPS.findIndex(({ name }) => name === "lengths")] = lengths;
  await createRollupTables(engine);
  await dropOtherRollups(engine, "all");
  await engine.cluster?.distributeTables();
}

async function builds(rollup) {
  const { data } = await engine.query(sql`SELECT DISTINCT build FROM ${identifier(tableOf(rollup))} ORDER BY build`);
  return data;
}

async function read(rollup, measure) {
  const snapshot = await app.store.snapshot();
  const rows = rowsOf(snapshot, rollup, { from, to: from + DAY }, [measure]);
  const { data } = await engine.query(sql`SELECT sum(${identifier(measure)}) AS total FROM ${rows}`);
  return { ...data[0], rolledUp: snapshot.buildOf(rollup, snapshot.days[0]) !== undefined };
}

test("a rollup that changes is rebuilt alone, and is exact meanwhile", async () => {
  const turns = [10, 20, 30].map((output_tokens, n) => ({
    ts: from + n,
    model: "m",
    stop_reason: "stop",
    output_tokens,
  }));
  await post(app, turns);
  await new RollupBuilder(app.store).buildAll();
  const totalsBefore = await builds(TOTALS);

  const changed = { ...LENGTHS, measures: { ...LENGTHS.measures, written: sum(sql`assumeNotNull(output_tokens)`) } };
  await startWith(changed);
  expect(await read(changed, "written")).toEqual({ total: 60, rolledUp: false });
  expect(await read(TOTALS, "turns")).toEqual({ total: 3, rolledUp: true });

  await new RollupBuilder(app.store).buildAll();
  await sweepPieces(engine, Date.now() + DAY);
  expect(await read(changed, "written")).toEqual({ total: 60, rolledUp: true });
  expect(await read(TOTALS, "turns")).toEqual({ total: 3, rolledUp: true });
  expect(await builds(TOTALS)).toEqual(totalsBefore);

  // A later release goes back to the first version, whose rows are gone.
  await startWith(LENGTHS);
  expect(await read(LENGTHS, "turns")).toEqual({ total: 3, rolledUp: false });
});
