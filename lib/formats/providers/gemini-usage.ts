import type { Draft } from "@/lib/records/fields";
import { remembered } from "@/lib/records/spelling";
import { isJsonObject, type JsonObject } from "@/lib/records/types";
import { countOf, objectsOf, textOf } from "../json";
import { countsIn, usageFields } from "../usage";
import { addExtraUsage } from "./hosted-tools";

/** Vertex can send a modality by its number. The pages of a document are billed as images. */
const MODALITIES = new Map<unknown, string>([
  [2, "IMAGE"],
  [3, "VIDEO"],
  [4, "AUDIO"],
  [5, "IMAGE"],
  ["DOCUMENT", "IMAGE"],
]);

const TIERS = new Map<unknown, string>([
  ["ON_DEMAND_PRIORITY", "priority"],
  ["ON_DEMAND_FLEX", "flex"],
]);

/** These bill a prompt that was grounded. Later models bill each search. */
const BILLS_BY_PROMPT = /gemini-[12]\./;

const toSnakeCase = remembered((camel) => camel.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`));

/** The REST API and the JavaScript SDK write camel case; the Python SDK dumps snake case. */
export function either(object: JsonObject, camel: string): unknown {
  return object[camel] ?? object[toSnakeCase(camel)] ?? undefined;
}

/** Joins lists of counts by modality into one, with an entry for each modality that is billed apart. */
function sumByModality(usage: JsonObject, list: string, more?: string): JsonObject[] {
  const items = objectsOf(either(usage, list)).concat(more ? objectsOf(either(usage, more)) : []);
  if (items.length === 0) return items;
  const sums = new Map<unknown, number>();
  for (const item of items) {
    const modality = MODALITIES.get(item.modality) ?? item.modality;
    sums.set(modality, (sums.get(modality) ?? 0) + (countOf(either(item, "tokenCount")) ?? 0));
  }
  return Array.from(sums, ([modality, tokenCount]) => ({ modality, tokenCount }));
}

export function readGeminiUsage(usage: JsonObject): Draft {
  const byModality = countsIn({
    promptTokensDetails: sumByModality(usage, "promptTokensDetails", "toolUsePromptTokensDetails"),
    cacheTokensDetails: sumByModality(usage, "cacheTokensDetails"),
    candidatesTokensDetails: sumByModality(usage, "candidatesTokensDetails"),
  });
  const counts = { ...countsIn(usage), ...byModality };
  // A count of zero is left out.
  if (counts.input !== undefined) counts.output ??= 0;
  const fields = usageFields(counts, { reasoning: true });
  fields.service_tier = TIERS.get(either(usage, "trafficType")) ?? textOf(either(usage, "serviceTier"));
  return fields;
}

/** Counts what grounding in Google's search or maps is billed for. */
export function addGrounding(fields: Draft, grounding: unknown, model: unknown): void {
  if (!isJsonObject(grounding)) return;
  const queries = ["webSearchQueries", "imageSearchQueries"].flatMap((list) => either(grounding, list) ?? []);
  const searches = new Set(queries.filter(textOf)).size;
  addExtraUsage(fields, {
    web_searches: BILLS_BY_PROMPT.test(textOf(model) ?? "") ? Math.min(searches, 1) : searches,
    maps_searches: Number(objectsOf(either(grounding, "groundingChunks")).some((chunk) => chunk.maps)),
  });
}
