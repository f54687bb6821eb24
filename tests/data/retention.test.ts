import { beforeEach, expect, test } from "vitest";
import { DATA_JOBS } from "@/lib/data/jobs";
import {
  applyRetention,
  changeRetention,
  keptFrom,
  previewRetention,
  retentionChangeSchema,
  showRetention,
} from "@/lib/data/retention";
import { Random } from "@/lib/demo/random";
import { removeOrphanPieces } from "@/lib/store/expire";
import { RollupBuilder } from "@/lib/store/rollups/builder";
import { TOTALS } from "@/lib/store/rollups/definitions";
import { ROLLUPS } from "@/lib/store/rollups/list";
import { planRead } from "@/lib/store/rollups/plan";
import { tableOf } from "@/lib/store/rollups/tables";
import { identifier, sql } from "@/lib/store/sql";
import { DAY, floorTo, HOUR, iso, NO_END } from "@/lib/time/units";
import { openTestApp } from "../support/app";
import { RandomHistory } from "../support/random-history";
import { sendRecords } from "../support/send-records";
import { emptyStores, figuresOf, turnAt } from "./figures";

const app = await openTestApp();
const NOW = Date.UTC(2025, 5, 20, 15);
const CUTOFF = Date.UTC(2025, 5, 13);

const keep = (days, now = NOW, confirm = true) => changeRetention(app, { days, confirm }, "admin", now);
const ids = async () => (await figuresOf(app)).turns.map(({ id }) => id);

beforeEach(() => emptyStores(app));

test("the background work deletes nothing by default, and applies a setting once there is one", async () => {
  await sendRecords(app, [turnAt(Date.UTC(2020, 0, 2), "ancient"), turnAt(Date.now(), "new")]);
  const runJobs = () => Promise.all(DATA_JOBS.map((job) => job.run(app, new AbortController().signal)));
  await runJobs();
  expect(await ids()).toEqual(["new", "ancient"]);
  expect(await keptFrom(app.settings, Date.now())).toBeUndefined();

  await keep(7, Date.UTC(2020, 0, 3));
  expect(await ids()).toEqual(["new", "ancient"]);
  await runJobs();
  expect(await ids()).toEqual(["new"]);
});

test("it says what it will remove, refuses until confirmed, and removes just that", async () => {
  const old = turnAt(CUTOFF - 40 * DAY, "old");
  await sendRecords(app, [old, turnAt(CUTOFF - 1, "last"), turnAt(CUTOFF, "first")]);
  await sendRecords(app, [
    old,
    { type: "context", ts: CUTOFF - HOUR, context_tokens: 5, context_window: 10 },
    ...[CUTOFF - 1, CUTOFF].map((ts) => ({ type: "compaction", ts, tokens_before: 9, tokens_after: 1 })),
    { type: "marker", ts: CUTOFF - DAY, title: "Release" },
  ]);
  const preview = await previewRetention(app, 7, NOW);
  expect(preview).toMatchObject({
    before: iso(CUTOFF),
    turns: 2,
    context_readings: 1,
    billing_records: 0,
    compactions: 1,
    oldest: iso(old.ts),
  });
  expect(preview.bytes).toBeGreaterThan(0);

  await expect(keep(7, NOW, false)).rejects.toMatchObject({
    status: 409,
    message: expect.stringContaining("removes 2 turns, 1 context reading and 1 compaction from before 2025-06-13"),
  });
  expect(await applyRetention(app, NOW)).toBeNull();
  expect(await keep(365, NOW, false)).toMatchObject({ days: 365, removed: null });
  expect(await ids()).toHaveLength(3);

  expect(await keep(7)).toMatchObject({ days: 7, kept_from: iso(CUTOFF), removed: { turns: 2, compactions: 1 } });
  expect(await ids()).toEqual(["first"]);
  const { data } = await app.store.engine.query(sql`SELECT type FROM events ORDER BY type`);
  expect(data).toEqual([{ type: "compaction" }, { type: "marker" }]);
});

test("a confirmation covers no more than its sender was shown", async () => {
  const old = (length, name) => Array.from({ length }, (_, n) => turnAt(CUTOFF - DAY + n, `${name}${n}`));
  await sendRecords(app, old(180, "seen"));
  expect(await showRetention(app, 7, "admin", NOW)).toMatchObject({ turns: 180 });
  await sendRecords(app, old(300, "imported"));
  await showRetention(app, 7, "another admin", NOW);
  await expect(keep(7)).rejects.toMatchObject({
    status: 409,
    message: expect.stringMatching(/removes 480 turns .* 300 more than you were shown/),
  });
  expect([await applyRetention(app, NOW), (await ids()).length]).toEqual([null, 480]);
  expect(await keep(7)).toMatchObject({ removed: { turns: 480 } });
});

test("a startup from before the cut still governs the turns that are kept", async () => {
  await sendRecords(app, [
    { type: "startup", ts: CUTOFF - 90 * DAY, service: "chat", context_window: 1_000_000 },
    ...[CUTOFF - DAY, CUTOFF + DAY].map((ts) => turnAt(ts, ts, { context_window: 200_000 })),
  ]);
  await keep(7);
  expect((await figuresOf(app)).windows).toMatchObject([{ status: "mismatch", declared: 1_000_000, turns: 1 }]);
});

test("the gap is remembered after retention is lengthened or turned off", async () => {
  await sendRecords(app, [turnAt(CUTOFF - 1, "old")]);
  await keep(7);
  for (const days of [30, null]) {
    await keep(days);
    expect(await keptFrom(app.settings, NOW)).toBe(CUTOFF);
  }
});

test("figures for what is kept do not move, and old rollups go", async () => {
  const history = new RandomHistory(new Random(1));
  // An action whose attempts lie on both sides of the cut would rightly change.
  const turns = Array.from({ length: 600 }, () => ({ ...history.turn(), request_id: undefined }));
  await sendRecords(app, [...turns, ...Array.from({ length: 30 }, () => history.startup())]);
  await new RollupBuilder(app.store).buildAll();
  const cutoff = floorTo(turns.map(({ ts }) => ts).sort()[300], DAY);
  const kept = await figuresOf(app, cutoff);
  expect(kept.turns.length).toBeLessThan(turns.length);

  await keep(3650, cutoff);
  await app.settings.retention.updateMany({ data: { days: 2 } });
  await Promise.all([applyRetention(app, cutoff + 2 * DAY), applyRetention(app, cutoff + 2 * DAY)]);
  expect(await figuresOf(app)).toEqual(kept);

  await removeOrphanPieces(app.store);
  expect(await figuresOf(app)).toEqual(kept);
  expect(planRead(await app.store.snapshot(), TOTALS, [{ from: 0, to: NO_END }], []).raw).toEqual([]);
  for (const rollup of ROLLUPS) {
    const { data } = await app.store.engine.query(
      sql`SELECT at FROM ${identifier(tableOf(rollup))} WHERE at < ${cutoff}`,
    );
    expect(data, rollup.name).toEqual([]);
  }
});

test.each([0, -1, 1.5, 3651, "", "7d", true, [7], undefined])("%j days is refused", (days) => {
  expect(retentionChangeSchema.safeParse({ days }).error?.issues[0].message).toMatch(/whole number of days/);
});
