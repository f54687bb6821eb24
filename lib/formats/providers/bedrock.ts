import { contentLength, lengthOf } from "../content";
import type { Format } from "../format";
import { objectOf, objectsOf, textOf } from "../json";
import { usageFields } from "../usage";

const NO_MODEL = 'a Bedrock response names no model: send it as {"model": "…", "response": {…}}';

export const bedrockConverse: Format = {
  name: "Bedrock Converse",
  recognises: (body) =>
    body.stopReason !== undefined &&
    (objectOf(body.output).message !== undefined || objectOf(body.usage).inputTokens !== undefined),
  read(body) {
    const usage = objectOf(body.usage);
    const fields = usageFields(
      {
        input: usage.inputTokens,
        output: usage.outputTokens,
        cacheRead: usage.cacheReadInputTokens ?? usage.cacheReadInputTokenCount,
        cacheWrite: usage.cacheWriteInputTokens ?? usage.cacheWriteInputTokenCount,
      },
      { cache: true },
    );
    // The body has no id, but the JavaScript and Python SDKs add the request's.
    fields.id = textOf(objectOf(body.$metadata).requestId ?? objectOf(body.ResponseMetadata).RequestId);
    fields.stop_reason = body.stopReason;
    fields.duration_ms = objectOf(body.metrics).latencyMs;
    const { content } = objectOf(objectOf(body.output).message);
    if (Array.isArray(content)) {
      const blocks = objectsOf(content);
      const cited = blocks.flatMap((block) => objectsOf(objectOf(block.citationsContent).content));
      fields.text_length = lengthOf([...blocks, ...cited]);
      fields.tool_calls = blocks.filter((block) => block.toolUse).length;
    }
    return { fields, whyNoModel: NO_MODEL };
  },
};

/** InvokeModel's bodies for Llama, Titan and Mistral. Anthropic's and OpenAI's models answer there in their makers' shapes. */
export const bedrockInvoke: Format = {
  name: "Bedrock InvokeModel",
  signs: ["generation_token_count"],
  recognises: (body) =>
    body.generation_token_count !== undefined ||
    (body.inputTextTokenCount !== undefined && Array.isArray(body.results)) ||
    (Array.isArray(body.outputs) && "stop_reason" in objectOf(body.outputs[0])),
  read(body) {
    const result = objectsOf(body.results ?? body.outputs)[0] ?? body;
    const reason = result.stop_reason ?? result.completionReason;
    const fields = {
      stop_reason: reason === "FINISH" ? "stop" : reason,
      input_tokens: body.prompt_token_count ?? body.inputTextTokenCount,
      output_tokens: body.generation_token_count ?? result.tokenCount,
      text_length: contentLength(result.generation ?? result.outputText ?? result.text),
    };
    return { fields, whyNoModel: NO_MODEL };
  },
};
