import { hash } from "node:crypto";
import type { OwnPrice } from "@/lib/pricing/own-price";
import { storedSpan } from "@/lib/queries/dataset";
import { type EventDay, fingerprintEvents } from "@/lib/queries/findings/event-fingerprints";
import { listBudgets } from "@/lib/settings/budgets";
import { listPrices } from "@/lib/settings/prices";
import type { Settings } from "@/lib/settings/settings";
import type { Snapshot } from "@/lib/store/snapshot";
import type { Store } from "@/lib/store/store";
import { floorTo, MINUTE } from "@/lib/time/units";
import { version } from "@/package.json";
import { RULES_VERSION } from "../evaluation/detectors";
import { readRejectedRecords } from "../evaluation/rejected-records";
import { OVERLAP, REACH, WEEK, weekStart } from "../evaluation/week";
import type { Given } from "../facts";
import { readThresholds } from "../thresholds";

/** Everything that findings rest on, at one moment. */
export interface Inputs {
  snapshot: Snapshot;
  events: EventDay[];
  prices: readonly OwnPrice[];
  given: Given;
}

const knownEvents = new WeakMap<Store, { parts: string; days: EventDay[] }>();

/** Every page and round asks, so events are gone through only when some have been written. */
async function readRecords(store: Store): Promise<Pick<Inputs, "snapshot" | "events">> {
  const snapshot = await store.snapshot();
  const [known, parts] = [knownEvents.get(store), snapshot.eventParts];
  const events = known?.parts === parts ? known.days : await fingerprintEvents(store.engine);
  knownEvents.set(store, { parts, days: events });
  return { snapshot, events };
}

export async function readInputs(store: Store, settings: Settings, now: number): Promise<Inputs> {
  const [records, prices, thresholds, budgets, rejected] = await Promise.all([
    readRecords(store),
    listPrices(settings),
    readThresholds(settings),
    listBudgets(settings),
    readRejectedRecords(settings),
  ]);
  return { ...records, prices, given: { thresholds, budgets, rejected, now } };
}

/** The starts of the weeks that may hold an episode, oldest first. This one counts while a silence could begin in it. */
export function weeksToJudge({ snapshot, given: { now } }: Inputs): number[] {
  const starts = new Set(snapshot.days.map((day) => weekStart(day.from)));
  if (starts.has(weekStart(now) - WEEK)) starts.add(weekStart(now));
  return [...starts].sort((a, b) => a - b);
}

/** Changes whenever anything does that could change what is found in the week. */
export function fingerprintWeek(start: number, { snapshot, events, prices, given }: Inputs): string {
  const { thresholds, rejected, now } = given;
  const end = start + WEEK;
  const days = snapshot.days.filter(({ from }) => from >= start - REACH && from < end);
  const inWeek = ({ minute }: { minute: number }): boolean => minute >= start - OVERLAP && minute < end;
  // A turn from a clock that is ahead counts differently once its time has come.
  const hasFuture = now < end && (storedSpan(snapshot)?.to ?? 0) > now + MINUTE;
  const parts = [
    [version, RULES_VERSION, now < end, hasFuture && floorTo(now, MINUTE)],
    days.map(({ from, fingerprint }) => [from, fingerprint]),
    // A startup governs turns however long after it.
    events.filter(({ from }) => from < end),
    rejected.map(({ service, minutes }) => [service, minutes.filter(inWeek)]).filter(([, minutes]) => minutes?.length),
    prices,
    thresholds,
  ];
  return hash("sha256", JSON.stringify(parts), "base64url");
}
