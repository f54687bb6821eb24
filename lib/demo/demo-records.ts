import type { JsonObject } from "@/lib/records/types";
import { DAY, type Span } from "@/lib/time/units";
import { withBillingApart } from "./billing";
import { healthyRecords } from "./healthy/healthy-records";
import { droppedCap } from "./incidents/dropped-cap";
import { requestGrowth } from "./incidents/request-growth";
import { sharedCap } from "./incidents/shared-cap";
import { slowCanary } from "./incidents/slow-canary";
import { windowFallback } from "./incidents/window-fallback";
import { Random } from "./random";

const HEALTHY_TURNS_PER_DAY = 10_000;

/** Traffic follows the hour and the weekday. It is made for this week and then moved, so that the demo tells one story at any time. */
const STORY_END = Date.UTC(2026, 5, 10, 3);

function* tellStory(seed: number): Iterable<JsonObject> {
  const week = { from: STORY_END - 7 * DAY, to: STORY_END };
  yield* healthyRecords(week, HEALTHY_TURNS_PER_DAY, seed);
  for (const [index, incident] of [sharedCap, windowFallback, requestGrowth, droppedCap, slowCanary].entries()) {
    for (const record of incident(new Random(seed, index), week)) if (record.ts < week.to) yield record;
  }
}

function* trafficOf({ to }: Span, seed: number): Iterable<JsonObject> {
  for (const record of tellStory(seed)) yield { ...record, ts: Number(record.ts) + to - STORY_END };
}

/** A simulated week that ends at `now`: healthy services, four that each have a fault, and a bad canary. */
export function* demoRecords(now: number, seed: number): Iterable<JsonObject> {
  const week = { from: now - 7 * DAY, to: now };
  yield* withBillingApart(new Random(seed, "billing"), trafficOf(week, seed), week);
}
