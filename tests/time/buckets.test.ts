import * as fc from "fast-check";
import { expect, test } from "vitest";
import { bucketStarts } from "@/lib/time/buckets";
import { DAY, HOUR, iso, MINUTE, parseDuration } from "@/lib/time/units";
import { fromWallClock, toWallClock, zoneParameter } from "@/lib/time/zones";

/** Among them: offsets of 45 minutes, a shift of 30, and clocks that change at midnight. */
const ZONES = [
  "UTC",
  "America/New_York",
  "Asia/Kathmandu",
  "Australia/Lord_Howe",
  "America/Santiago",
  "America/Havana",
];
const CLOCK_CHANGES = ["2026-03-08", "2026-04-05", "2026-09-06", "2026-10-04", "2026-11-01"].map(Date.parse);

const zones = fc.constantFrom(...ZONES);
const times = fc
  .tuple(fc.constantFrom(...CLOCK_CHANGES), fc.integer({ min: -2 * DAY, max: DAY }))
  .map(([day, offset]) => day + offset);

const CLOCKS = new Map(
  ZONES.map((timeZone) => [
    timeZone,
    new Intl.DateTimeFormat("sv", { timeZone, dateStyle: "short", timeStyle: "medium" }),
  ]),
);
const clockAt = (time, zone) => CLOCKS.get(zone).format(time);
const dateAt = (time, zone) => clockAt(time, zone).slice(0, 10);

function starts(from, to, interval, zone) {
  return bucketStarts({ from: Date.parse(from), to: Date.parse(to) }, interval, zone).map((start) =>
    iso(start).slice(5, 16),
  );
}

test("buckets ascend and cover the span with none to spare", async () => {
  const intervals = fc.constantFrom(7 * MINUTE, 15 * MINUTE, HOUR, 90 * MINUTE, 2 * HOUR, 5 * HOUR, DAY, 7 * DAY);
  const covers = fc.property(
    times,
    fc.integer({ min: 1, max: 4 * DAY }),
    intervals,
    zones,
    (from, length, interval, zone) => {
      const edges = [...bucketStarts({ from, to: from + length }, interval, zone), from + length];
      expect(edges[0]).toBeLessThanOrEqual(from);
      expect(edges[1]).toBeGreaterThan(from);
      const widths = edges.slice(1).map((edge, index) => edge - edges[index]);
      expect(Math.min(...widths)).toBeGreaterThan(0);
      expect(Math.max(...widths)).toBeLessThanOrEqual(interval + HOUR);
    },
  );
  await fc.assert(covers, { seed: 1, numRuns: 1500 });
});

test("a daily bucket is one date on the zone's calendar", async () => {
  const isDate = fc.property(times, zones, (from, zone) => {
    const days = bucketStarts({ from, to: from + 4 * DAY }, DAY, zone);
    for (const [index, start] of days.entries()) {
      expect(dateAt(start - 1, zone)).not.toBe(dateAt(start, zone));
      if (index > 0) expect(dateAt(start - 1, zone)).toBe(dateAt(days[index - 1], zone));
    }
  });
  await fc.assert(isDate, { seed: 1, numRuns: 300 });
});

test("the hour that is lived twice gets two buckets, and longer buckets follow the clock", () => {
  const [from, to] = ["2026-11-01T04:00Z", "2026-11-01T08:00Z"];
  expect(starts(from, to, HOUR, "America/New_York")).toEqual([
    "11-01T04:00",
    "11-01T05:00",
    "11-01T06:00",
    "11-01T07:00",
  ]);
  expect(starts(from, "2026-11-01T18:00Z", 6 * HOUR, "America/New_York")).toEqual([
    "11-01T04:00",
    "11-01T11:00",
    "11-01T17:00",
  ]);
});

test("hours start on the local hour, and weeks on Monday", () => {
  expect(starts("2026-06-01T00:00Z", "2026-06-01T01:00Z", HOUR, "Asia/Kathmandu")).toEqual([
    "05-31T23:15",
    "06-01T00:15",
  ]);
  expect(starts("2026-06-03T00:00Z", "2026-06-09T00:00Z", 7 * DAY, "UTC")).toEqual(["06-01T00:00", "06-08T00:00"]);
});

test("wall clocks agree with the system's, both ways", async () => {
  const agrees = fc.property(times, zones, (time, zone) => {
    const wall = toWallClock(time, zone);
    expect(iso(wall).slice(0, 19).replace("T", " ")).toBe(clockAt(time, zone));
    expect(toWallClock(fromWallClock(wall, zone), zone)).toBe(wall);
    expect(fromWallClock(wall, zone)).toBeLessThanOrEqual(time);
  });
  await fc.assert(agrees, { seed: 1, numRuns: 1000 });
  expect(iso(fromWallClock(Date.parse("2026-03-08T02:30Z"), "America/New_York"))).toBe("2026-03-08T07:30:00.000Z");
});

test("zones and durations are checked", () => {
  expect(zoneParameter("Europe/Berlin")).toBe("Europe/Berlin");
  expect(() => zoneParameter("Mars/Olympus")).toThrow(/^tz: expected a time zone/);
  expect(["90s", "15m", "1h", "2d", "1w"].map(parseDuration)).toEqual([90_000, 15 * MINUTE, HOUR, 2 * DAY, 7 * DAY]);
  for (const text of ["", "0m", "1.5h", "-1h", "1y", "h", "1 h"]) expect(parseDuration(text)).toBeUndefined();
});
