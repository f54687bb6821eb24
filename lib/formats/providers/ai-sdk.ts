import type { Draft } from "@/lib/records/fields";
import type { JsonObject } from "@/lib/records/types";
import { contentLength, ofType, truerReason } from "../content";
import type { Format } from "../format";
import { objectOf, objectsOf, stampOf, textOf } from "../json";
import { usageFields } from "../usage";

/** Before version 6 the SDK passed on each provider's own way of counting, and Anthropic and Bedrock leave the cache out. */
export function aiSdkUsage(usage: JsonObject, providerMetadata: JsonObject, provider = ""): Draft {
  const input = objectOf(usage.inputTokenDetails);
  const anthropic = objectOf(providerMetadata.anthropic);
  const bedrock = objectOf(objectOf(providerMetadata.bedrock).usage);
  const counts = {
    input: usage.inputTokens ?? usage.promptTokens,
    output: usage.outputTokens ?? usage.completionTokens,
    total: usage.totalTokens,
    cacheRead:
      input.cacheReadTokens ??
      usage.cachedInputTokens ??
      anthropic.cacheReadInputTokens ??
      bedrock.cacheReadInputTokens ??
      objectOf(providerMetadata.openai).cachedPromptTokens,
    cacheWrite: input.cacheWriteTokens ?? anthropic.cacheCreationInputTokens ?? bedrock.cacheWriteInputTokens,
    reasoning: objectOf(usage.outputTokenDetails).reasoningTokens ?? usage.reasoningTokens,
  };
  const leavesCacheOut = providerMetadata.anthropic || providerMetadata.bedrock || /anthropic|bedrock/.test(provider);
  return leavesCacheOut && usage.inputTokenDetails === undefined
    ? usageFields(counts, { cache: true })
    : usageFields(counts);
}

/** The SDK names a provider's API too, as in `openai.responses`. */
export function aiSdkProvider(name: unknown): string | undefined {
  return textOf(name)?.split(".")[0];
}

function readStep(step: JsonObject): Draft {
  const response = objectOf(step.response);
  const model = objectOf(step.model);
  const metadata = objectOf(step.providerMetadata ?? step.experimental_providerMetadata);
  const fields = aiSdkUsage(objectOf(step.usage), metadata, textOf(model.provider));
  fields.id = response.id;
  fields.ts = stampOf(response.timestamp);
  fields.model = response.modelId ?? model.modelId;
  fields.provider = aiSdkProvider(model.provider);
  fields.stop_reason = truerReason(textOf(step.finishReason), textOf(step.rawFinishReason));
  fields.text_length = contentLength(step.text ?? step.content);
  if (Array.isArray(step.toolCalls)) fields.tool_calls = step.toolCalls.length;
  else if (Array.isArray(step.content)) fields.tool_calls = ofType(step.content, "tool-call").length;
  return fields;
}

function isStep(step: JsonObject): boolean {
  const usage = objectOf(step.usage);
  return step.finishReason !== undefined && ("inputTokens" in usage || "promptTokens" in usage);
}

/** A result of `generateText` or `streamText`, or one of its steps. */
export const aiSdk: Format = {
  name: "AI SDK",
  recognises: (result) => isStep(result) || (Array.isArray(result.steps) && isStep(objectOf(result.steps[0]))),
  read(result) {
    // Each step is a model call. The result's own usage is their sum in some versions, and the last one's in others.
    const steps = objectsOf(result.steps).filter(isStep).map(readStep);
    return { fields: steps.pop() ?? readStep(result), sideCalls: steps };
  },
};
