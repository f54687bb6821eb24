import { z } from "zod";
import type { ByService } from "@/lib/queries/findings/by-service";
import type { Settings } from "@/lib/settings/settings";
import type { Kind } from "./kinds";
import { groupsOf } from "./rates";

export const THRESHOLD_RANGES = {
  share: { least: 0.0001, most: 0.99 },
  count: { least: 1, most: 1_000_000 },
  factor: { least: 1.05, most: 1000 },
  dollars: { least: 0, most: 1e9 },
};
export type ThresholdUnit = keyof typeof THRESHOLD_RANGES;

export interface Threshold {
  /** Undefined for one that several kinds share. */
  kind: Kind | undefined;
  unit: ThresholdUnit;
  default: number;
  label: string;
}

function threshold(kind: Kind | undefined, unit: ThresholdUnit, value: number, label: string): Threshold {
  return { kind, unit, default: value, label };
}

/** Every figure at which a finding fires. */
export const THRESHOLDS = {
  least_turns: threshold(undefined, "count", 5, "Fewest bad turns that make a rate"),
  healthy_minutes: threshold(undefined, "count", 10, "Fewest minutes of healthy traffic that resolve a finding"),
  truncation_rate: threshold("truncation", "share", 0.005, "Share of replies cut"),
  truncation_rise: threshold("truncation", "factor", 2, "Or a rise on the place's own past of"),
  looping_cap: threshold("truncation", "count", 32_000, "Cap from which a cut suggests a loop, in tokens"),
  error_rate: threshold("errors", "share", 0.1, "Share of calls that fail"),
  error_rise: threshold("errors", "factor", 2, "Or a rise on the place's own past of"),
  refusal_rise: threshold("refusals", "factor", 2, "Rise on the place's own past"),
  starved_rate: threshold("reasoning_starvation", "share", 0.002, "Share of turns starved"),
  empty_rate: threshold("empty_replies", "share", 0.002, "Share of replies empty"),
  suspect_rate: threshold("hidden_cap", "share", 0.002, "Share of turns at the cap but not reported as cut"),
  least_ceiling: threshold("hidden_cap", "count", 256, "Lowest ceiling to look for, in tokens"),
  short_cut_share: threshold("cap_not_applied", "share", 0.9, "A cut is short below this share of the cap"),
  short_cut_rate: threshold("cap_not_applied", "share", 0.002, "Share of replies cut short"),
  fallback_share: threshold(
    "window_suspect",
    "share",
    0.5,
    "A common default is suspect up to this share of the catalogue's window",
  ),
  overflow_share: threshold("upstream_smaller", "share", 0.98, "An overflow is early below this share of the window"),
  clipped_turns: threshold("input_clipped", "count", 3, "Turns in a row with the same input tokens"),
  clipped_growth: threshold("input_clipped", "factor", 1.1, "While request bytes grow by"),
  early_compaction_share: threshold("compaction_fault", "share", 0.5, "Early below this share of the declared window"),
  weak_compaction_share: threshold("compaction_fault", "share", 0.1, "Weak if it frees less than"),
  thrash_turns: threshold("compaction_fault", "count", 10, "Too frequent if three come within this many turns"),
  first_turn_share: threshold("request_bloat", "share", 0.25, "Share of the window that a first turn may take"),
  overhead_jump: threshold("request_bloat", "factor", 1.5, "Rise in fixed overhead between versions"),
  action_growth: threshold("request_bloat", "factor", 4, "Growth of requests within one user action"),
  futile_turns: threshold("futile_retry", "count", 3, "Like failures in a row"),
  runaway_factor: threshold("runaway_session", "factor", 10, "Beyond the upper quartile of its peers by"),
  runaway_calls: threshold("runaway_session", "count", 50, "Fewest tool calls in a row"),
  runaway_usd: threshold("runaway_session", "dollars", 5, "Or a cost of at least"),
  cache_share: threshold("cache_collapse", "share", 0.5, "The cached share falls to this much of what it was"),
  paid_broken_rate: threshold("paid_broken", "share", 0.002, "Share of turns paid for and never delivered"),
  free_cost_rise: threshold("free_cost_rise", "factor", 1.5, "Rise in cost per free turn, or in free spend"),
  free_daily_budget_usd: threshold("free_cost_rise", "dollars", 0, "Budget per service and UTC day (0 is none)"),
  spend_rise: threshold("spend_rise", "factor", 3, "Rise in spend on the same hours of earlier days"),
  spend_rise_usd: threshold("spend_rise", "dollars", 10, "And an extra cost of at least"),
  heavy_user_share: threshold("heavy_user", "share", 0.25, "Share of free spend that one user takes"),
  heavy_user_usd: threshold("heavy_user", "dollars", 1, "And a cost of at least"),
  silent_minutes: threshold("blind_spot", "count", 15, "Minutes of silence"),
  blind_share: threshold("blind_spot", "share", 0.2, "Share of turns unpriced, rejected or without a stop reason"),
};

export type ThresholdName = keyof typeof THRESHOLDS;
export type Thresholds = Record<ThresholdName, number>;
export const THRESHOLD_NAMES = Object.keys(THRESHOLDS) as ThresholdName[];

function eachThreshold<Value>(valueFor: (threshold: Threshold) => Value): Record<ThresholdName, Value> {
  const entries = THRESHOLD_NAMES.map((name) => [name, valueFor(THRESHOLDS[name])]);
  return Object.fromEntries(entries);
}

export const DEFAULT_THRESHOLDS: Thresholds = eachThreshold((threshold) => threshold.default);

/** Null puts a threshold back to its default. */
export const thresholdChangesSchema = z.strictObject(
  eachThreshold(({ unit }) =>
    (unit === "count" ? z.int() : z.number())
      .min(THRESHOLD_RANGES[unit].least)
      .max(THRESHOLD_RANGES[unit].most)
      .nullish(),
  ),
);
export type ThresholdChanges = z.output<typeof thresholdChangesSchema>;

/** Every service's thresholds, as plain data. */
export type AllThresholds = ByService<Thresholds>;

/** A service's own thresholds, and the general ones for the rest. With no service, the general ones. */
export function thresholdsFor({ general, services }: ByService<Thresholds>, service: string | undefined): Thresholds {
  return service !== undefined && Object.hasOwn(services, service) ? { ...general, ...services[service] } : general;
}

/** Those for turns that are filtered to these services: a lone service's own, and otherwise the general ones. */
export function thresholdsAmong(all: AllThresholds, services: readonly string[] = []): Thresholds {
  return thresholdsFor(all, services.length === 1 ? services[0] : undefined);
}

function toValues(rows: readonly { name: string; value: number }[]): Partial<Thresholds> {
  return Object.fromEntries(rows.map(({ name, value }) => [name, value]));
}

export async function readThresholds(settings: Settings): Promise<AllThresholds> {
  const where = { name: { in: THRESHOLD_NAMES } };
  const [changed, own] = await Promise.all([
    settings.threshold.findMany({ where }),
    settings.serviceThreshold.findMany({ where, orderBy: [{ service: "asc" }, { name: "asc" }] }),
  ]);
  const general = { ...DEFAULT_THRESHOLDS, ...toValues(changed) };
  const services = groupsOf(own, ({ service }) => service).map((rows) => [rows[0].service, toValues(rows)]);
  return { general, services: Object.fromEntries(services) };
}

/**
 * A general value equal to the default is not kept, so that it follows a later release's default. A service's own is
 * kept whatever it is, since it must outlast a change to the general one.
 */
export async function changeThresholds(settings: Settings, changes: ThresholdChanges, service?: string): Promise<void> {
  const { threshold, serviceThreshold } = settings;
  const writes = THRESHOLD_NAMES.flatMap((name) => {
    const value = changes[name];
    if (value === undefined) return [];
    if (service === undefined) {
      return value === null || value === THRESHOLDS[name].default
        ? threshold.deleteMany({ where: { name } })
        : threshold.upsert({ where: { name }, create: { name, value }, update: { value } });
    }
    const key = { service, name };
    return value === null
      ? serviceThreshold.deleteMany({ where: key })
      : serviceThreshold.upsert({ where: { service_name: key }, create: { ...key, value }, update: { value } });
  });
  await settings.$transaction(writes);
}
