import { expect, test } from "vitest";
import { statusVerdict } from "@/components/data/status-verdict";
import { growthOf } from "@/lib/data/growth";
import { readStatus, usableBytes } from "@/lib/data/status";
import { RollupBuilder } from "@/lib/store/rollups/builder";
import { DAY, floorTo, HOUR, iso, MINUTE, SECOND } from "@/lib/time/units";
import { openTestApp } from "../support/app";
import { sendRecords } from "../support/send-records";
import { turnAt } from "./figures";

const app = await openTestApp();
const ROOMY = [{ free_bytes: 1e12, total_bytes: 2e12 }];
const verdictOf = (status, volumes = ROOMY) => statusVerdict({ ...status, disk: { ...status.disk, volumes } });

test("an empty install has no growth and no lag, which is not the same as healthy", async () => {
  const status = await readStatus(app, Date.now());
  expect(status).toMatchObject({ growth: null, ingest_lag: { total: null, services: [] }, last_backup: null });
  expect(status.disk.settings_bytes).toBeGreaterThan(0);
  expect(status.disk.volumes[0].free_bytes).toBeGreaterThan(0);
  expect(verdictOf(status).tone).toBe("blind");
  expect(verdictOf(status, [{ free_bytes: 5e6, total_bytes: 1e12 }])).toMatchObject({
    tone: "critical",
    title: "Only 5.0 MB of disk is left.",
  });
});

test("lag is from a turn's time to its arrival, for refunds and early clocks too", async () => {
  const now = Date.now();
  const sendLate = (service, lag, fields) =>
    sendRecords(
      app,
      [1, 2, 3].map((id) => turnAt(now - lag, id, { service, ...fields })),
    );
  await sendLate("quick", 2 * MINUTE, { billing: "refunded" });
  await sendLate("early", -HOUR);
  expect(verdictOf(await readStatus(app, Date.now())).tone).toBe("good");
  await sendLate("slow", 3 * DAY);

  const status = await readStatus(app, Date.now());
  const { services, total } = status.ingest_lag;
  expect(services.map(({ service }) => service)).toEqual(["slow", "quick", "early"]);
  for (const [index, lag] of [3 * DAY, 2 * MINUTE, -HOUR].entries()) {
    expect(Math.abs(services[index].median_ms - lag)).toBeLessThan(Math.abs(lag) / 100 + Date.now() - now + SECOND);
  }
  expect(total.turns).toBe(9);
  expect(verdictOf(status)).toMatchObject({
    tone: "warning",
    title: "Turns from slow are arriving 3 days after they happened.",
  });
  await sendRecords(app, [turnAt(Date.now(), "fresh", { service: "slow" })]);
  expect(verdictOf(await readStatus(app, Date.now())).tone).toBe("info");
  expect((await readStatus(app, now + HOUR)).ingest_lag.total).toBeNull();
});

test("disk use adds up, by table and by day, and the rollups' backlog clears", async () => {
  await sendRecords(app, [turnAt(Date.now() - 2 * DAY, 1)]);
  expect((await readStatus(app, Date.now())).hours_to_roll_up).toBeGreaterThanOrEqual(2);
  await new RollupBuilder(app.store).buildAll();
  const { disk, hours_to_roll_up } = await readStatus(app, Date.now());
  expect(hours_to_roll_up).toBe(0);
  expect(disk.tables.map(({ table }) => table).sort()).toEqual(["rollups", "turns"]);
  expect(disk.used_bytes).toBe(disk.tables[0].bytes + disk.tables[1].bytes + disk.settings_bytes);
  expect(disk.days.reduce((rows, day) => rows + day.rows, 0)).toBe(11);
});

test("growth is a mean of whole days, and retention can keep the disk from filling", () => {
  const now = Date.UTC(2025, 5, 20, 15);
  const day = (ago, bytes) => ({ day: iso(floorTo(now, DAY) - ago * DAY).slice(0, 10), rows: bytes / 10, bytes });
  const tables = [
    { table: "turns", bytes: 1000 },
    { table: "rollups", bytes: 500 },
  ];
  const growth = (days, retention = null) => growthOf({ days, tables, freeBytes: 3000 }, retention, now);
  const days = [day(4, 10), day(3, 200), day(1, 400), day(0, 390)];

  expect(growth([day(1, 10), day(0, 990)])).toBeNull();
  expect(growth(days)).toEqual({
    measured_days: 3,
    turns_per_day: 20,
    bytes_per_day: 300,
    levels_off_at_bytes: null,
    days_until_full: 10,
  });
  expect(growth(days, 14)).toMatchObject({ levels_off_at_bytes: 4500, days_until_full: null });
  expect(growth(days, 15).days_until_full).toBe(10);
  expect(growth([day(90, 1000)])).toMatchObject({ measured_days: 7, bytes_per_day: 0, days_until_full: null });
  expect(usableBytes([{ free_bytes: 10 }, { free_bytes: 900 }])).toBe(20);
});
