import { expect, test } from "vitest";
import { demoRecords } from "@/lib/demo/demo-records";
import { healthyRecords } from "@/lib/demo/healthy/healthy-records";
import { sharedCapIncident } from "@/lib/demo/incidents/shared-cap";
import { classify } from "@/lib/records/outcome";
import { DAY, MINUTE } from "@/lib/time/units";

const NOW = Date.UTC(2026, 5, 10, 3);
const records = [...demoRecords(NOW, 1)];
const turns = records.filter((record) => !record.type).map((turn) => ({ ...turn, outcome: classify(turn).outcome }));
const where = (wanted, among = turns) =>
  among.filter((turn) => Object.entries(wanted).every(([field, value]) => turn[field] === value));
const lastMinutes = turns.filter((turn) => turn.ts > NOW - 7 * MINUTE);

test("a seed gives the same labelled week every time", () => {
  expect(JSON.stringify([...demoRecords(NOW, 1)]) === JSON.stringify(records)).toBe(true);
  expect(turns.length).toBeGreaterThan(100_000);
  expect(turns.length).toBeLessThan(150_000);
  expect(new Set(turns.map((turn) => turn.id)).size).toBe(turns.length);
  expect(turns.every((turn) => turn.tags.data === "simulated" && turn.ts >= NOW - 7 * DAY && turn.ts < NOW)).toBe(true);
});

test("healthy traffic has the volume asked for", () => {
  const count = [...healthyRecords({ from: NOW - DAY, to: NOW }, 20_000, 2)].length;
  expect(Math.abs(count / 20_000 - 1)).toBeLessThan(0.1);
});

test("the shared cap still bites in one env, and retries recover in the other", () => {
  for (const outcome of ["starved", "truncated", "empty"]) {
    expect(where({ env: "prod-asia", outcome }, lastMinutes)).not.toEqual([]);
  }
  const fixed = where({ env: "prod-eu" }).filter((turn) => turn.ts >= sharedCapIncident(NOW).fixedAt);
  expect(where({ max_output_tokens: 1500 }, fixed)).toEqual([]);
  expect(where({ attempt: 2, outcome: "complete" }, fixed).length).toBeGreaterThan(3);
});

test("the other three faults show in the last minutes", () => {
  const onFallback = where({ route: "writer", context_window: 200_000 }, lastMinutes);
  expect(new Set(onFallback.map((turn) => turn.instance)).size).toBe(4);
  expect(where({ request_bytes: 139_008 }, lastMinutes)).toHaveLength(1);
  expect(where({ route: "gateway", outcome: "truncated", output_tokens: 4096 }, lastMinutes)).not.toEqual([]);
});

test("refunds come apart from their turns and later, and plans say who pays for the support chat", () => {
  const billing = records.filter(({ type }) => type === "billing");
  const times = new Map(turns.toReversed().map(({ request_id, ts }) => [request_id, ts]));
  const refunds = where({ billing: "refunded" }, billing);
  expect(refunds.length).toBeGreaterThan(50);
  expect(refunds.filter(({ request_id, ts }) => !(times.get(request_id) <= ts && ts < NOW))).toEqual([]);
  const chat = where({ service: "support-chat", route: "reply" });
  expect(where({ billing: undefined }, chat)).toHaveLength(chat.length);
  expect(new Set(billing.flatMap(({ user }) => user ?? []))).toEqual(new Set(chat.map(({ user }) => user)));
});
