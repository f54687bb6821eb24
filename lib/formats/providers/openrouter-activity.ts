import type { Draft, Field } from "@/lib/records/fields";
import { remembered } from "@/lib/records/spelling";
import type { JsonObject } from "@/lib/records/types";
import { truerReason } from "../content";
import type { Format } from "../format";
import { countOf, objectOf, plus, stampOf, textOf } from "../json";
import { countsUnder, usageFields } from "../usage";

/** The export's columns that a spreadsheet may have saved in its user's locale, each with a field of its kind. */
const COLUMNS: ReadonlyMap<string, Field> = new Map([
  ["created_at", "ts"],
  ["cost_total", "cost_usd"],
  ["byok_usage_inference", "cost_usd"],
  ["tokens_prompt", "input_tokens"],
  ["tokens_completion", "output_tokens"],
  ["tokens_reasoning", "reasoning_tokens"],
  ["tokens_cached", "cache_read_tokens"],
  ["generation_time_ms", "duration_ms"],
  ["time_to_first_token_ms", "ttft_ms"],
]);

/** Undefined for any other table. */
export function findOpenRouterColumns(names: readonly string[]): ReadonlyMap<string, Field> | undefined {
  return names.includes("model_permaslug") ? COLUMNS : undefined;
}

const isTrue = (value: unknown): boolean => /^true$/i.test(String(value));

const countsWithPrefix = remembered((prefix) => countsUnder([prefix]));

function readCommonFields(call: JsonObject, prefix: string, reason: unknown, upstreamReason: unknown): Draft {
  const counts = countsWithPrefix(prefix)(call);
  // The reasoning is a part of the completion, though at times it is estimated above it.
  const fields = usageFields({ ...counts, total: plus(counts.input, counts.output) });
  // Its times are in UTC, and the export does not say so.
  fields.ts = stampOf(call.created_at) ?? call.created_at;
  fields.provider = textOf(call.provider_name);
  fields.stop_reason = isTrue(call.cancelled) ? "cancelled" : truerReason(textOf(reason), textOf(upstreamReason));
  return fields;
}

function readExportedRow(row: JsonObject): Draft {
  const fields = readCommonFields(row, "tokens_", row.finish_reason_normalized, row.finish_reason_raw);
  fields.id = row.generation_id;
  fields.model = row.model_permaslug;
  // With the user's own key OpenRouter charges only its fee, and the upstream bills the rest.
  fields.cost_usd = plus(row.cost_total, row.byok_usage_inference);
  fields.duration_ms = countOf(row.generation_time_ms) || undefined;
  fields.ttft_ms = countOf(row.time_to_first_token_ms) || undefined;
  if (row.app_name || row.api_key_name)
    fields.tags = { app: row.app_name, key: row.api_key_name, ...objectOf(row.tags) };
  return fields;
}

/** Its `tokens_…` are counted with one tokenizer for all models. The native ones are what is billed. */
function readGeneration(call: JsonObject): Draft {
  const fields = readCommonFields(call, "native_tokens_", call.finish_reason, call.native_finish_reason);
  const upstream = call.is_byok === true ? (call.byok_usage_inference ?? call.upstream_inference_cost) : undefined;
  // The page that shows one generation has its row's number under `id`.
  fields.id = textOf(call.id) ?? call.generation_id;
  fields.model = call.model;
  fields.cost_usd = plus(call.total_cost ?? call.usage, upstream);
  fields.user = textOf(call.external_user);
  fields.session = textOf(call.session_id);
  fields.service_tier = call.service_tier;
  fields.duration_ms = call.generation_time || undefined;
  fields.ttft_ms = (call.streamed === true && call.latency) || undefined;
  // Its `request_id` names one API call, not a user's action.
  fields.request_id = null;
  return fields;
}

const isExportedRow = (line: JsonObject): boolean => "generation_id" in line && "model_permaslug" in line;
const findGeneration = (line: JsonObject): JsonObject => objectOf(line.data ?? line);

/** The rows of the activity export, and the answer of `GET /api/v1/generation`. */
export const openRouterActivity: Format = {
  name: "OpenRouter activity",
  signs: ["model_permaslug", "native_tokens_prompt"],
  recognises: (line) => isExportedRow(line) || "native_tokens_prompt" in findGeneration(line),
  read(line) {
    const fields = isExportedRow(line) ? readExportedRow(line) : readGeneration(findGeneration(line));
    // It merges with the turn that has its id: its response, or a copy that was once stored at its time of arrival.
    return { fields, piece: { since: stampOf(fields.ts) } };
  },
};
