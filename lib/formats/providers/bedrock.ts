import type { Draft } from "@/lib/records/fields";
import type { JsonObject } from "@/lib/records/types";
import { contentLength, lengthOf } from "../content";
import type { Format, Reading } from "../format";
import { objectOf, objectsOf, textOf } from "../json";
import { readUsage } from "../usage";
import { FROM_BEDROCK } from "./assumed";
import { addHostedTools } from "./hosted-tools";
import { readLooseCounts } from "./loose-counts";

const NO_MODEL = 'a Bedrock response names no model: send it as {"model": "…", "response": {…}}';

/** Bedrock counts the cache beside the input. */
export function readBedrockUsage(usage: unknown): Draft {
  return readUsage(usage, { cache: true });
}

function addContent(fields: Draft, blocks: JsonObject[]): void {
  const cited = blocks.flatMap((block) => objectsOf(objectOf(block.citationsContent).content));
  const length = lengthOf([...blocks, ...cited]);
  const hasMedia = blocks.some((block) => block.image ?? block.audio ?? block.video);
  const calls = blocks.filter((block) => block.toolUse).map((block) => objectOf(block.toolUse));
  const hosted = calls.filter((call) => call.type === "server_tool_use").map((call) => call.name);
  fields.text_length = length === 0 && hasMedia ? undefined : length;
  fields.tool_calls = calls.length - hosted.length;
  addHostedTools(fields, hosted);
}

function fromBedrock(fields: Draft): Reading {
  return { fields, whyNoModel: NO_MODEL, ...FROM_BEDROCK };
}

export const bedrockConverse: Format = {
  name: "Bedrock Converse",
  recognises: (body) =>
    body.stopReason !== undefined &&
    (objectOf(body.output).message !== undefined || objectOf(body.usage).inputTokens !== undefined),
  read(body) {
    const fields = readBedrockUsage(body.usage);
    // The body has no id, but the JavaScript and Python SDKs add the request's.
    fields.id = textOf(objectOf(body.$metadata).requestId ?? objectOf(body.ResponseMetadata).RequestId);
    fields.stop_reason = body.stopReason;
    fields.service_tier = objectOf(body.serviceTier).type;
    fields.duration_ms = objectOf(body.metrics).latencyMs;
    const { content } = objectOf(objectOf(body.output).message);
    if (Array.isArray(content)) addContent(fields, objectsOf(content));
    return fromBedrock(fields);
  },
};

/** The text and stop reason in a body of InvokeModel for a model that only completes text, or in a chunk of one. */
export function readCompletion(body: JsonObject): { text: unknown; reason: unknown } {
  const result = objectsOf(body.results ?? body.outputs ?? body.generations)[0] ?? body;
  const reason = result.stop_reason ?? result.completionReason ?? result.finish_reason;
  return {
    text: result.generation ?? result.outputText ?? result.completion ?? result.text,
    reason: reason === "FINISH" ? "stop" : reason,
  };
}

/** InvokeModel's bodies for Llama, Titan and Mistral. Anthropic's and OpenAI's models answer there in their makers' shapes. */
export const bedrockInvoke: Format = {
  name: "Bedrock InvokeModel",
  signs: ["generation_token_count"],
  recognises: (body) =>
    body.generation_token_count !== undefined ||
    (body.inputTextTokenCount !== undefined && Array.isArray(body.results)) ||
    (Array.isArray(body.outputs) && "stop_reason" in objectOf(body.outputs[0])),
  read(body) {
    const { text, reason } = readCompletion(body);
    // Titan counts the output beside each result.
    const fields = readLooseCounts({ ...body, outputTokenCount: objectsOf(body.results)[0]?.tokenCount });
    return fromBedrock({ ...fields, stop_reason: reason, text_length: contentLength(text) });
  },
};
