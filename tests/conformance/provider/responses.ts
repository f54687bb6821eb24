import type {
  Response,
  ResponseOutputItem,
  ResponseOutputMessage,
  ResponseStreamEvent,
} from "openai/resources/responses/responses";
import { CAP, SYSTEM_PROMPT, TOOL, TOOL_INPUT } from "../calls";
import { type Answer, type Dialect, frameByType, REFUSAL, splitText, writeOpenAiError } from "./dialect";

/** The client adds `output_text`, and `writeEvents` the sequence numbers. */
type Body = Omit<Response, "output_text">;
type Unnumbered<Each = ResponseStreamEvent> = Each extends unknown ? Omit<Each, "sequence_number"> : never;

function writeOutput({ id, ending, text, toolCalls, counts }: Answer): ResponseOutputItem[] {
  const items: ResponseOutputItem[] = [];
  if (counts.reasoning > 0) items.push({ type: "reasoning", id: `rs_${id}`, summary: [] });
  // A reply that was cut while it reasoned has no message at all.
  if (ending !== "tool" && (ending !== "cut" || text)) {
    const part: ResponseOutputMessage["content"][number] =
      ending === "refusal"
        ? { type: "refusal", refusal: REFUSAL }
        : { type: "output_text", text, annotations: [], logprobs: [] };
    const status = ending === "cut" ? "incomplete" : "completed";
    items.push({ type: "message", id: `msg_${id}`, role: "assistant", status, content: [part] });
  }
  for (let n = 0; n < toolCalls; n++) {
    const call = { id: `fc_${n}`, call_id: `call_${n}`, name: TOOL.name, arguments: JSON.stringify(TOOL_INPUT) };
    items.push({ type: "function_call", status: "completed", ...call });
  }
  return items;
}

function writeBody(answer: Answer): Body {
  const { id, created, model, ending, counts, tier } = answer;
  return {
    id,
    object: "response",
    created_at: created,
    status: ending === "cut" ? "incomplete" : "completed",
    error: null,
    incomplete_details: ending === "cut" ? { reason: "max_output_tokens" } : null,
    instructions: SYSTEM_PROMPT,
    max_output_tokens: CAP,
    model,
    output: writeOutput(answer),
    parallel_tool_calls: true,
    service_tier: tier ?? "default",
    temperature: 1,
    top_p: 1,
    tool_choice: "auto",
    tools: [
      { type: "function", name: TOOL.name, description: TOOL.description, parameters: TOOL.schema, strict: true },
    ],
    metadata: {},
    usage: {
      input_tokens: counts.input,
      input_tokens_details: { cached_tokens: counts.cacheRead, cache_write_tokens: counts.cacheWrite },
      output_tokens: counts.output,
      output_tokens_details: { reasoning_tokens: counts.reasoning },
      total_tokens: counts.input + counts.output,
    },
  };
}

function* writeItemEvents(item: ResponseOutputItem, output_index: number): Generator<Unnumbered> {
  const place = { item_id: item.id, output_index };
  if (item.type === "message") {
    const [part] = item.content;
    const at = { ...place, content_index: 0 };
    yield { type: "response.output_item.added", output_index, item: { ...item, status: "in_progress", content: [] } };
    if (part.type === "refusal") {
      yield { type: "response.content_part.added", ...at, part: { ...part, refusal: "" } };
      for (const delta of splitText(part.refusal)) yield { type: "response.refusal.delta", ...at, delta };
      yield { type: "response.refusal.done", ...at, refusal: part.refusal };
    } else {
      yield { type: "response.content_part.added", ...at, part: { ...part, text: "" } };
      for (const delta of splitText(part.text))
        yield { type: "response.output_text.delta", ...at, delta, logprobs: [] };
      yield { type: "response.output_text.done", ...at, text: part.text, logprobs: [] };
    }
    yield { type: "response.content_part.done", ...at, part };
  } else if (item.type === "function_call") {
    yield { type: "response.output_item.added", output_index, item: { ...item, status: "in_progress", arguments: "" } };
    for (const delta of splitText(item.arguments))
      yield { type: "response.function_call_arguments.delta", ...place, delta };
    yield { type: "response.function_call_arguments.done", ...place, name: item.name, arguments: item.arguments };
  } else {
    yield { type: "response.output_item.added", output_index, item };
  }
  yield { type: "response.output_item.done", output_index, item };
}

function writeEvents(answer: Answer): object[] {
  const response = writeBody(answer) as Response;
  // The tier that served a call is known only at its end.
  const begun: Response = {
    ...response,
    status: "in_progress",
    incomplete_details: null,
    service_tier: "auto",
    output: [],
    usage: null,
  };
  const events: Unnumbered[] = [
    { type: "response.created", response: begun },
    { type: "response.in_progress", response: begun },
    ...response.output.flatMap((item, index) => [...writeItemEvents(item, index)]),
    answer.ending === "cut" ? { type: "response.incomplete", response } : { type: "response.completed", response },
  ];
  return events.map((event, sequence_number) => ({ ...event, sequence_number }));
}

export const responses: Dialect = {
  path: "/v1/responses",
  idPrefix: "resp_",
  writeBody,
  writeEvents,
  frame: frameByType,
  writeError: writeOpenAiError,
};
