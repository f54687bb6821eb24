import * as fc from "fast-check";
import { expect, test } from "vitest";
import { NAMES } from "@/lib/formats/otlp/attribute-names";
import { otelSpan } from "@/lib/formats/otlp/span";

const KEYS = [
  ...Object.values(NAMES).flat(),
  ...["input_tokens", "output_tokens", "total_tokens"].map((name) => `gen_ai.usage.${name}`),
  ...["usage_details", "cost_details", "completion_start_time"].map((name) => `langfuse.observation.${name}`),
  ...["text", "toolCalls", "providerMetadata"].map((name) => `ai.response.${name}`),
  ...["gen_ai.output.messages", "gen_ai.response.text", "gen_ai.response.tool_calls", "gcp.vertex.agent.llm_response"],
  ...["llm.output_messages.0.message.content", "llm.output_messages.0.message.contents.0.message_content.text"],
  ...["event.name", "event.timestamp", "installation.id", "input_token_count", "finish_reasons", "model", "error.type"],
];
const LABELS = [
  { "gen_ai.operation.name": "chat" },
  { "gen_ai.operation.name": "invoke_agent" },
  { "ai.operationId": "ai.streamText.doStream" },
  { "event.name": "gemini_cli.api_response" },
  { "langfuse.observation.type": "generation" },
];
const keys = fc.constantFrom("parts", "content", "type", "text", "role", "total", "input", "message", "toString");
const { odd } = fc.letrec((tie) => ({
  odd: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(null, "", "text", "[", -1, 0, 7, true),
    fc.array(tie("odd"), { maxLength: 2 }),
    fc.dictionary(keys, tie("odd"), { maxKeys: 3 }),
  ),
}));
const attributes = fc.dictionary(fc.constantFrom(...KEYS), fc.oneof(odd, odd.map(JSON.stringify)), { minKeys: 8 });
const shape = fc.constantFrom(
  { name: "chat", spanId: "1" },
  { name: "chat", context: { span_id: "0x1" } },
  { hrTime: [] },
);

test("a span with any values under the names that are read gives fields or a reason", async () => {
  await fc.assert(
    fc.property(shape, fc.constantFrom(...LABELS), attributes, odd, (span, label, attributes, other) => {
      const events = [{ name: "gen_ai.choice", attributes: { message: other } }, other];
      const line = { ...span, attributes: { ...attributes, ...label }, events, status: other, resource: other };
      otelSpan.recognises(line);
      const { fields, skipped } = otelSpan.read(line);
      expect(fields ?? skipped).toBeDefined();
    }),
    { seed: 31, numRuns: 1500 },
  );
});
