import { expect, test } from "vitest";
import { findHighRate } from "@/lib/findings/high-rate";
import { DEFAULT_THRESHOLDS } from "@/lib/findings/thresholds";

function find(turns, { truncated = 0, empty = 0, failed_calls = 0 }, own = {}) {
  const wholes = { turns, calls: turns, judged: turns, judged_with_text_length: turns };
  const total = { ...wholes, failed_calls, judged_outcomes: { truncated, starved: 0, empty } };
  const services = ["chat", "batch"].map((service) => ({ service, turns: turns / 2 }));
  return findHighRate(total, services, { general: DEFAULT_THRESHOLDS, services: own });
}

test("a rate is high only when it is clearly over its threshold", () => {
  expect(find(10_000, { truncated: 220 })).toEqual({ name: "truncation_rate", rate: 0.022, threshold: 0.005 });
  expect(find(10_000, { empty: 100 })).toEqual({ name: "empty_rate", rate: 0.01, threshold: 0.002 });
  expect(find(1000, { failed_calls: 600 })).toEqual({ name: "error_rate", rate: 0.6, threshold: 0.1 });
  expect([find(10_000, { truncated: 55 }), find(10, { truncated: 3 }), find(1e6, {})]).toEqual(
    Array(3).fill(undefined),
  );
});

test("a service's own threshold allows for its share of the turns, and no more", () => {
  const own = { batch: { truncation_rate: 0.205 } };
  expect(find(10_000, { truncated: 1000 }, own)).toBeUndefined();
  expect(find(10_000, { truncated: 1500 }, own)?.threshold).toBeCloseTo(0.105);
});
