import type { Filters } from "@/lib/records/dimensions";
import type { Pair } from "@/lib/statistics/gap";
import type { Interval } from "@/lib/statistics/proportions";
import type { MeasureName, Unit } from "./measures";

export const VERDICTS = ["worse", "better", "same", "unclear"] as const;
export type Verdict = (typeof VERDICTS)[number];

/** One side's figure, with its 95% interval. All three are null where no turn gives it. */
export interface Figure extends Record<keyof Interval, number | null> {
  /** How many turns it rests on. */
  turns: number;
  /** For a rate, how many of them went wrong. */
  count: number | null;
  /** Some turns could not be priced in full. */
  partial: boolean;
}

/** A route. A field that the sides differ in is left out, and both are for the many small routes taken as one. */
export type Place = Partial<Record<"service" | "route", string | null>>;

export interface Judgement extends Pair<Figure> {
  unit: Unit;
  /** On `b`. */
  verdict: Verdict;
  /** Both figures at one mix of the routes that the sides share. Null with too few such turns, as is `change`. */
  matched: Pair<number> | null;
  /** `matched.b` less `matched.a`. */
  change: Interval | null;
}

export interface ComparedMeasure extends Judgement {
  name: MeasureName;
  /** The routes that are worse by themselves, which is enough for the verdict. Empty if there is only one route. */
  worse_on: (Place & Pair<number>)[];
}

export interface ComparedRoute extends Place {
  turns: Pair<number>;
  worse: MeasureName[];
  better: MeasureName[];
}

export interface Comparison {
  /** The judged turns on the routes that both sides have. */
  matched_turns: Pair<number>;
  measures: ComparedMeasure[];
  /** Those that are worse come first, then the busiest. */
  routes: ComparedRoute[];
}

export interface Side {
  /** Null for a period, and for the turns that have no value. */
  value: string | null;
  from: string;
  to: string | null;
  filters: Filters;
  turns: number;
}

/** What `GET compare` answers. */
export interface NamedComparison extends Comparison, Pair<Side> {
  by: string;
}
