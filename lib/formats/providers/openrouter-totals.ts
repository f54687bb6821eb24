import { fold } from "@/lib/records/spelling";
import { isJsonObject, type JsonObject } from "@/lib/records/types";
import type { Format } from "../format";
import { objectsOf } from "../json";
import { readNativeFields } from "../native-fields";

// OpenRouter's `GET /api/v1/activity` has a row for each UTC day, model and endpoint. Its SDKs write the keys in camel case.

/** The keys of a row of its totals, by what they hold. */
export interface OpenRouterTotalKeys {
  /** Credits spent, in dollars. */
  usage: string;
  /** What calls on the user's own key cost at the upstream, which OpenRouter does not bill. */
  byok: string | undefined;
  permaslug: string | undefined;
}

/** Undefined for any other row. Elsewhere `usage` may well be tokens, so the columns beside it must fit too. */
export function findOpenRouterTotalKeys(row: JsonObject): OpenRouterTotalKeys | undefined {
  const keys = new Map(Object.keys(row).map((key) => [fold(key), key]));
  const [usage, permaslug] = [keys.get("usage"), keys.get("modelpermaslug")];
  const fits = ["date", "model", "requests"].every((key) => keys.has(key)) && (permaslug ?? keys.get("prompttokens"));
  return usage && fits ? { usage, permaslug, byok: keys.get("byokusageinference") } : undefined;
}

/** The whole answer. Its rows are read like those of a table. */
export const openRouterTotals: Format = {
  name: "OpenRouter totals",
  recognises: ({ data }) => Array.isArray(data) && isJsonObject(data[0]) && !!findOpenRouterTotalKeys(data[0]),
  split: ({ data }) => objectsOf(data),
  read: (row) => ({ fields: { ...readNativeFields(row), type: "daily_total" } }),
};
