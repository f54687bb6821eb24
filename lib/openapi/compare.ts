import { z } from "zod";
import { MEASURE_NAMES, UNITS } from "@/lib/compare/measures";
import { type NamedComparison, VERDICTS } from "@/lib/compare/types";
import { each, filters, flag, number, type Operations, text, time, whole } from "./operation";
import { readQueryWith } from "./read-query";

const name = z.enum(MEASURE_NAMES);
const place = z.object(each(text.nullable().optional(), "service", "route"));
const turns = z.object(each(whole, "a", "b"));
const side = z.object({ value: text.nullable(), from: time, to: time.nullable(), filters, turns: whole });

const figure = z.object({
  ...each(number.nullable(), "value", "low", "high"),
  turns: whole,
  count: whole.nullable(),
  partial: flag,
});

const measure = z.object({
  name,
  unit: z.enum(UNITS),
  ...each(figure, "a", "b"),
  verdict: z.enum(VERDICTS),
  matched: z.object(each(number, "a", "b")).nullable(),
  change: z.object(each(number, "value", "low", "high")).nullable(),
  worse_on: z.array(place.extend(each(number, "a", "b"))),
});

const comparison = z.object({
  by: text,
  ...each(side, "a", "b"),
  matched_turns: turns,
  measures: z.array(measure),
  routes: z.array(place.extend({ turns, ...each(z.array(name), "worse", "better") })),
}) satisfies z.ZodType<NamedComparison>;

export const COMPARE_OPERATIONS: Operations = {
  "GET /api/v1/compare": {
    summary: "Whether one version, value or period is worse than another",
    needs: "read_service",
    query: readQueryWith({
      by: text.describe("The name of a filter, or period; version by default."),
      a: text.describe("The baseline: a value, or a period such as now-2h..now-1h. By default the version before b."),
      b: text.describe("The side that is judged. By default the newest version."),
      a_from: text.describe("Where the turns of a start, if not at from: for a version that no longer runs."),
    }),
    answer: comparison,
  },
};
