import type { Draft } from "@/lib/records/fields";
import type { JsonObject } from "@/lib/records/types";
import { lengthOf, ofType } from "../content";
import { type Format, skip } from "../format";
import { countOf, objectOf, objectsOf, stampOf, textOf } from "../json";
import { readUsage, statedCost } from "../usage";
import { addExtraUsage, addHostedTools } from "./hosted-tools";

const ALWAYS_HOSTED = /^(?:web_search|x_search|file_search|code_interpreter|image_generation|mcp|clock)_call$/;

/** Opening a page, or looking through one, is part of the search that found it. */
const FREE_ACTIONS: readonly unknown[] = ["open_page", "find", "find_in_page"];

/** Sorts a response's output into the calls that wait for the client, and those that the provider ran. */
export function sortCalls(output: unknown): { waiting: JsonObject[]; hosted: JsonObject[] } {
  const items = objectsOf(output);
  const answered = new Set<unknown>(
    items.flatMap((item) => (textOf(item.type)?.endsWith("_output") && item.call_id) || []),
  );
  const isHosted = (call: JsonObject): boolean =>
    ALWAYS_HOSTED.test(String(call.type)) ||
    call.execution === "server" ||
    objectOf(call.environment).type === "container_reference" ||
    answered.has(call.call_id);
  const calls = items.filter(({ type }) => type === "mcp_approval_request" || textOf(type)?.endsWith("_call"));
  return { waiting: calls.filter((call) => !isHosted(call)), hosted: calls.filter(isHosted) };
}

export function addHostedCalls(fields: Draft, calls: readonly JsonObject[]): void {
  const billed = calls.filter((call) => call.status !== "failed" && !FREE_ACTIONS.includes(objectOf(call.action).type));
  addHostedTools(
    fields,
    billed.map((call) => String(call.type).replace(/_call$/, "")),
  );
}

export const openAiResponses: Format = {
  name: "OpenAI Responses",
  recognises: (body) => body.object === "response" || objectOf(body.usage).input_tokens_details !== undefined,
  read(body) {
    if (body.status === "queued" || body.status === "in_progress") return skip("the response is not finished yet");
    const usage = objectOf(body.usage);
    const fields = readUsage(usage);
    const content = ofType(body.output, "message").flatMap((message) => objectsOf(message.content));
    const reason = textOf(objectOf(body.incomplete_details).reason) ?? textOf(body.status);
    fields.id = body.id;
    fields.ts = stampOf(body.created_at);
    fields.model = body.model;
    fields.service_tier = body.service_tier;
    fields.stop_reason = ofType(content, "refusal").length > 0 ? "refusal" : reason;
    fields.error = body.error;
    fields.max_output_tokens = body.max_output_tokens;
    fields.cost_usd = statedCost(usage);
    fields.session = textOf(objectOf(body.conversation).id);
    fields.user = textOf(body.user) ?? textOf(body.safety_identifier);
    if (body.object === "response.compaction") fields.purpose = "compaction";
    // xAI sums the passes of its own tool loop, and gives the last one's size beside the sum.
    const context = countOf(readUsage(usage.context_details).input_tokens);
    if (context && context < Number(fields.input_tokens)) fields.context_tokens = context;
    if (Array.isArray(body.tools)) fields.tools_offered = body.tools.length;
    addExtraUsage(fields, { web_searches: countOf(objectOf(objectOf(body.tool_usage).web_search).num_requests) });
    if (Array.isArray(body.output)) {
      const { waiting, hosted } = sortCalls(body.output);
      fields.text_length = lengthOf(ofType(content, "output_text"));
      fields.tool_calls = waiting.length;
      addHostedCalls(fields, hosted);
    }
    return { fields };
  },
};
