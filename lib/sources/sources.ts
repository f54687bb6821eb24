import type { MappingRule } from "@/lib/formats/mapping";
import { arrivingFields } from "@/lib/queries/arriving-fields";
import {
  type BillingCounts,
  countBillingRecords,
  countUnmatchedPlans,
  listUnmatched,
  NO_BILLING,
  type UnmatchedRecord,
} from "@/lib/queries/billing-records";
import type { App } from "@/lib/server/app";
import { DAY, floorTo, iso, MINUTE } from "@/lib/time/units";
import { saveActivity } from "./activity";
import { currentMappings } from "./mappings";
import { addCounts, type Counts, noCounts, type Sample } from "./tally";
import { UNLOCKS, type Unlock } from "./unlocks";

const MOST_SOURCES = 500;
const TREND_MINUTES = 60;
export const RATE_MINUTES = 15;

/** The counts are of lines that arrived, resends too, in about the day before the service was last seen. */
export interface Source extends Counts {
  service: string;
  last_seen: string;
  /** The time that its newest turn gives. */
  newest_turn: string | null;
  /** Accepted lines a minute, over the last quarter of an hour or since it began to send. */
  per_minute: number;
  /** Accepted lines in each minute of the last hour. */
  last_hour: number[];
  /** Where its lines hold counts that were not read. */
  unread_paths: string[];
  /** Some lines were skipped that look like billing records. */
  skipped_billing: boolean;
  /** Of all time. */
  billing: BillingCounts;
  /** Those with the most accepted lines first. */
  formats: (Counts & { format: string })[];
}

export interface SourceDetail extends Source {
  /** How many of its latest turns the fields were counted on. */
  turns_looked_at: number;
  fields: (Unlock & { turns: number })[];
  billing: BillingCounts & { unmatched_plans: number; latest_unmatched: UnmatchedRecord[] };
  startups: number;
  context_readings: number;
  /** The latest of each kind of line that was not stored, or whose counts were not read. */
  samples: (Sample & { seen: string })[];
  rules: readonly MappingRule[];
}

function rateOf(lastHour: readonly number[], now: number): number {
  const began = Math.max(
    lastHour.findIndex((lines) => lines > 0),
    TREND_MINUTES - RATE_MINUTES,
  );
  // The current minute is only partly over.
  const minutes = TREND_MINUTES - 1 - began + (now % MINUTE) / MINUTE;
  return lastHour.slice(began).reduce((sum, lines) => sum + lines, 0) / Math.max(minutes, 1);
}

/** Waits for the latest records to be matched. If that fails, a job logs why. */
async function countMatched({ store }: App, services: readonly string[]): Promise<Map<string, BillingCounts>> {
  await store.billing.applyActions().catch(() => undefined);
  return countBillingRecords(store.engine, services);
}

/** The services that have sent something, by name; with `only`, just those. */
export async function listSources(app: App, only: readonly string[] = []): Promise<Source[]> {
  await saveActivity(app);
  const { source, sourceMinute, sourceSample } = app.settings;
  const now = Date.now();
  const firstMinute = floorTo(now, MINUTE) - (TREND_MINUTES - 1) * MINUTE;
  const where = only.length > 0 ? { service: { in: [...only] } } : {};
  const _sum = { accepted: true, skipped: true, rejected: true } as const;
  const [rows, totals, minutes, losses, billing] = await Promise.all([
    source.findMany({ where, orderBy: { lastSeen: "desc" }, take: MOST_SOURCES }),
    sourceMinute.groupBy({ by: ["service", "format"], where, _sum }),
    sourceMinute.findMany({ where: { ...where, minute: { gte: new Date(firstMinute) }, accepted: { gt: 0 } } }),
    sourceSample.findMany({ where: { ...where, verdict: { in: ["unread", "billing"] } }, orderBy: { seen: "desc" } }),
    countMatched(app, only),
  ]);
  const sources = new Map<string, Source>();
  for (const { service, lastSeen, newestTurn } of rows) {
    const times = { last_seen: lastSeen.toISOString(), newest_turn: newestTurn?.toISOString() ?? null };
    const last_hour = Array<number>(TREND_MINUTES).fill(0);
    sources.set(service, {
      service,
      ...times,
      ...noCounts(),
      per_minute: 0,
      last_hour,
      unread_paths: [],
      skipped_billing: false,
      billing: billing.get(service) ?? NO_BILLING,
      formats: [],
    });
  }
  for (const { service, format, _sum: sum } of totals) {
    const counts = { accepted: sum.accepted ?? 0, skipped: sum.skipped ?? 0, rejected: sum.rejected ?? 0 };
    const each = sources.get(service);
    if (!each) continue;
    addCounts(each, counts);
    each.formats.push({ format, ...counts });
  }
  for (const { service, minute, accepted } of minutes) {
    const lastHour = sources.get(service)?.last_hour;
    const index = Math.min((minute.getTime() - firstMinute) / MINUTE, TREND_MINUTES - 1);
    if (lastHour) lastHour[index] = (lastHour[index] ?? 0) + accepted;
  }
  for (const { service, verdict, seen, keys } of losses) {
    const each = sources.get(service);
    if (!each || seen.getTime() < Date.parse(each.last_seen) - DAY) continue;
    if (verdict === "billing") {
      each.skipped_billing = true;
      continue;
    }
    const paths = (JSON.parse(keys) as Sample["keys"]).map(({ path }) => path);
    each.unread_paths = [...new Set([...each.unread_paths, ...paths])];
  }
  for (const each of sources.values()) {
    each.per_minute = rateOf(each.last_hour, now);
    each.formats.sort((a, b) => b.accepted - a.accepted || a.format.localeCompare(b.format));
  }
  return [...sources.values()].sort((a, b) => a.service.localeCompare(b.service));
}

export async function detailOf(app: App, source: Source): Promise<SourceDetail> {
  const { service, newest_turn, last_seen } = source;
  const since = new Date(Date.parse(last_seen) - DAY);
  const [arriving, samples, mappings, unmatched_plans, latest_unmatched] = await Promise.all([
    arrivingFields(
      app.store.engine,
      service,
      Date.parse(newest_turn ?? last_seen),
      UNLOCKS.map(({ field }) => field),
    ),
    app.settings.sourceSample.findMany({
      where: { service, seen: { gte: since } },
      orderBy: [{ verdict: "asc" }, { seen: "desc" }],
    }),
    currentMappings(app),
    source.billing.plans > 0 ? countUnmatchedPlans(app.store.engine, service) : 0,
    source.billing.unmatched > 0 ? listUnmatched(app.store.engine, service) : [],
  ]);
  return {
    ...source,
    billing: { ...source.billing, unmatched_plans, latest_unmatched },
    turns_looked_at: arriving.turns,
    fields: UNLOCKS.map((unlock) => ({ ...unlock, turns: arriving.withField[unlock.field] ?? 0 })),
    startups: arriving.startups,
    context_readings: arriving.readings,
    samples: samples.map(({ verdict, format, reason, field, keys, seen }) => ({
      verdict: verdict as Sample["verdict"],
      seen: iso(seen.getTime()),
      format,
      reason,
      field,
      keys: JSON.parse(keys),
    })),
    rules: mappings.get(service) ?? [],
  };
}
