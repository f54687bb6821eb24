import { BROKEN_OUTCOMES, type Outcome } from "@/lib/records/outcome";
import type { Dataset, Selection } from "../dataset";
import { expectation, single } from "../parameters";
import { type Difference, rankDifferences } from "./rank";
import { type Contrast, valueCounts } from "./value-counts";

export interface Explanation {
  bad_turns: number;
  rest_turns: number;
  differences: Difference[];
}

/** What is different about the bad turns? */
export async function explain(
  data: Dataset,
  selection: Selection,
  contrast: Contrast,
  limit: number,
): Promise<Explanation> {
  const { total, fields } = await valueCounts(data, selection, contrast);
  return { bad_turns: total.bad, rest_turns: total.rest, differences: rankDifferences(fields, total).slice(0, limit) };
}

/** The `outcome` filter names the bad turns. Without one they are the broken turns. */
export function readContrast(query: URLSearchParams, { filters }: Selection): Contrast {
  const only = single(query, "only");
  if (only !== undefined && only !== "judged") throw expectation("only", "judged", only);
  if (filters.outcome === undefined) return { outcomes: BROKEN_OUTCOMES, judgedOnly: true };
  return { outcomes: filters.outcome as Outcome[], judgedOnly: only === "judged" };
}

/**
 * The whole service around a selection. A cause cannot stand out inside a scope that it defines: among the turns of
 * one route, that route sets nothing apart.
 */
export function peersOf(selection: Selection): Selection {
  return { ...selection, filters: { service: selection.filters.service, env: selection.filters.env } };
}
