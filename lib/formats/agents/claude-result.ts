import { UNKNOWN_MODEL } from "@/lib/records/remainders";
import { type Amounts, addUp, type ModelTotals, mapParts, promptTokens, toAmounts } from "@/lib/records/run-totals";
import { REMAINDER } from "@/lib/records/spans/agent-totals";
import type { JsonObject } from "@/lib/records/types";
import { LARGEST_COUNT } from "@/lib/records/values";
import { type Reading, skip } from "../format";
import { countOf, objectOf, textOf } from "../json";
import { readUsage } from "../usage";
import { deriveId } from "./counts";

const MOST_MODELS = 16;
const LONGEST_MODEL = 200;

function readAmounts(usage: unknown): Amounts {
  const amounts = toAmounts(readUsage(usage, { cache: true }) as Parameters<typeof toAmounts>[0]);
  return mapParts((part) => (Number.isSafeInteger(amounts[part]) && amounts[part] >= 0 ? amounts[part] : Number.NaN));
}

function dollars(value: unknown): number | undefined {
  return typeof value === "number" && value > 0 && value < LARGEST_COUNT ? value : undefined;
}

function readModel([model, value]: [string, unknown]): ModelTotals {
  const usage = objectOf(value);
  const window = usage.contextWindow as number;
  // It prices a model that it does not know as if it were its default.
  const isPriced = usage.costBasis === undefined ? model.includes("claude") : usage.costBasis !== "unknown";
  return {
    ...readAmounts(usage),
    model: model.slice(0, LONGEST_MODEL) || UNKNOWN_MODEL,
    usd: isPriced ? dollars(usage.costUSD) : undefined,
    window: Number.isInteger(window) && window > 0 && window <= LARGEST_COUNT ? window : undefined,
  };
}

/** The line that ends a run in print mode. Its totals are true, where the replies' output counts are placeholders. */
export function readResult(line: JsonObject): Reading {
  const own = readAmounts(line.usage);
  const named = Object.entries(objectOf(line.modelUsage));
  if (named.length > MOST_MODELS) return skip(`its totals name more than ${MOST_MODELS} models`);
  const models = named.length > 0 ? named.map(readModel) : [{ ...own, usd: dollars(line.total_cost_usd) }];
  const sum = addUp(models);
  if (promptTokens(sum) + sum.output === 0) return skip("a run that made no model call");

  const marks = [
    textOf(line.session_id),
    textOf(line.uuid) ?? [models.map(({ output }) => output), promptTokens(sum), countOf(line.duration_ms)],
  ];
  const id = deriveId("claude", JSON.stringify(marks));
  const isSound = Object.values(addUp([sum, own])).every(Number.isFinite);
  const usage = objectOf(line.usage);
  return {
    fields: {
      id,
      purpose: REMAINDER,
      session: line.session_id ?? id,
      model: models[0]?.model ?? UNKNOWN_MODEL,
      service_tier: usage.speed === "fast" ? usage.speed : usage.service_tier,
      // Only for the checks and the preview: the store sets the counts.
      output_tokens: isSound ? Math.min(sum.output, LARGEST_COUNT) : Number.NaN,
      input_tokens: Math.min(promptTokens(sum), LARGEST_COUNT) || 0,
      // The line has these of the whole run or its last reply.
      stop_reason: null,
      duration_ms: null,
      ttft_ms: null,
      error: null,
    },
    piece: { run: { id, models, own } },
  };
}
