import type { Draft } from "@/lib/records/fields";
import type { JsonObject } from "@/lib/records/types";
import { countOf, objectOf, objectsOf, textOf } from "../json";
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

/** The REST API and the JavaScript SDK write camel case; the Python SDK dumps snake case. */
export function either(object: JsonObject, camel: string): unknown {
  return object[camel] ?? object[camel.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)] ?? undefined;
}

/** Joins lists of counts by modality into one, with an entry for each modality that is billed apart. */
function sumByModality(usage: JsonObject, ...lists: string[]): JsonObject[] {
  const sums = new Map<unknown, number>();
  for (const item of lists.flatMap((list) => objectsOf(either(usage, list)))) {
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
export function addGrounding(fields: Draft, metadata: unknown, model: unknown): void {
  const grounding = objectOf(metadata);
  const queries = ["webSearchQueries", "imageSearchQueries"].flatMap((list) => either(grounding, list) ?? []);
  const searches = new Set(queries.filter(textOf)).size;
  addExtraUsage(fields, {
    web_searches: BILLS_BY_PROMPT.test(textOf(model) ?? "") ? Math.min(searches, 1) : searches,
    maps_searches: Number(objectsOf(either(grounding, "groundingChunks")).some((chunk) => chunk.maps)),
  });
}
