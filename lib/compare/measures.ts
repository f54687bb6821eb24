import type { PartialRatio } from "@/lib/queries/compare/costs";
import type { Sample } from "@/lib/queries/compare/samples";
import type { Method } from "@/lib/statistics/gap";
import type { Proportion } from "@/lib/statistics/proportions";
import { type Counts, quantile } from "@/lib/statistics/quantiles";
import { RATE } from "@/lib/statistics/rates";
import { ratio } from "@/lib/statistics/ratios";

export const UNITS = ["share", "milliseconds", "dollars", "tokens"] as const;
export type Unit = (typeof UNITS)[number];

/** How a kind of figure is worked out and judged. */
export interface Rule<Part = unknown> {
  unit: Unit;
  method: Method<Part>;
  /** 1 if more is worse, and -1 if less is. */
  harm: 1 | -1;
  /** The least change that matters, given the lower of the two figures. */
  margin(lower: number): number;
  /** How many turns went wrong. */
  count?(part: Part): number;
  /** How many turns are missing from the figure, in whole or in part. */
  lacking?(part: Part): number;
}

export interface Measure<Part = unknown> extends Rule<Part> {
  label: string;
  /** Its name in a sentence, which related measures share. */
  topic: string;
  of(sample: Sample): Part;
}

/** A rate matters once it is up by a third, but by at least 0.2 points, and always by 5. */
export const FAULT_RULE: Rule<Proportion> = {
  unit: "share",
  method: RATE,
  harm: 1,
  margin: (rate) => Math.min(0.05, Math.max(0.002, rate / 3)),
  count: ({ part }) => part,
};

function timeRule(share: number): Rule<Counts> {
  const method = quantile(share, { blur: 0.02 });
  return { unit: "milliseconds", method, harm: 1, margin: (milliseconds) => Math.max(50, milliseconds / 5) };
}

const COST_RULE: Rule<PartialRatio> = {
  unit: "dollars",
  method: ratio(),
  harm: 1,
  margin: (dollars) => Math.max(1e-9, dollars / 5),
  lacking: ({ lacking }) => lacking,
};

const CACHE_RULE: Rule<PartialRatio> = { unit: "share", method: ratio(1), harm: -1, margin: () => 0.1 };

const WINDOW_RULE: Rule<Counts> = {
  unit: "tokens",
  method: quantile(0.5, { leastMoved: 0.2 }),
  harm: -1,
  margin: (tokens) => Math.max(1, tokens / 10),
};

function measure<Field extends keyof Sample>(
  field: Field,
  rule: Rule<Sample[Field]>,
  label: string,
  topic: string,
): Measure {
  return { ...rule, label, topic, of: (sample) => sample[field] };
}

export const MEASURES = {
  broken: measure("broken", FAULT_RULE, "Broken", "broken replies"),
  errors: measure("errors", FAULT_RULE, "Errors", "errors"),
  refusals: measure("refusals", FAULT_RULE, "Refused or filtered", "refusals"),
  duration_p50: measure("durations", timeRule(0.5), "Duration, median", "duration"),
  duration_p95: measure("durations", timeRule(0.95), "Duration, 95th percentile", "duration"),
  ttft_p50: measure("ttfts", timeRule(0.5), "Time to first token, median", "time to first token"),
  ttft_p95: measure("ttfts", timeRule(0.95), "Time to first token, 95th percentile", "time to first token"),
  cost_per_turn: measure("cost_per_turn", COST_RULE, "Cost per turn", "cost"),
  cost_per_free_turn: measure("cost_per_free_turn", COST_RULE, "Cost per free turn", "cost"),
  cache_share: measure("cache_share", CACHE_RULE, "Input read from cache", "caching"),
  window: measure("windows", WINDOW_RULE, "Context window, median", "context window"),
};

export type MeasureName = keyof typeof MEASURES;
export const MEASURE_NAMES = Object.keys(MEASURES) as MeasureName[];

/** The measures that count turns which went wrong. */
export const FAULT_NAMES = ["broken", "errors", "refusals"] as const satisfies MeasureName[];
export type FaultName = (typeof FAULT_NAMES)[number];

export const isFault = (name: MeasureName): name is FaultName => FAULT_NAMES.some((fault) => fault === name);
