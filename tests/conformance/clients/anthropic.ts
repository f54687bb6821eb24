import { CAP, type Call, MODELS, SYSTEM_PROMPT, TOOL, writePrompt } from "../calls";
import { type CallOptions, type Client, CONNECTION, load, readEvents } from "./client";

function prepare(packageName: string, url: string, call: Call, { fetch }: CallOptions) {
  const { messages } = new (load(packageName).Anthropic)({ ...CONNECTION, fetch, baseURL: url });
  const body = {
    model: MODELS.messages.asked,
    max_tokens: CAP,
    system: SYSTEM_PROMPT,
    messages: [{ role: "user", content: writePrompt(call) }],
    tools: [{ name: TOOL.name, description: TOOL.description, input_schema: TOOL.schema }],
  };
  return { messages, body };
}

/** Reads a stream event by event. */
export function makeAnthropicClient(packageName = "@anthropic-ai/sdk"): Client {
  return async (url, call, options) => {
    const { messages, body } = prepare(packageName, url, call, options);
    const { signal, headers } = options;
    const answer = await messages.create({ ...body, stream: call.streamed }, { signal, headers });
    return call.streamed ? readEvents(answer, options) : answer;
  };
}

export const callAnthropic = makeAnthropicClient();

/** Has the package's helper put a stream together. */
export const collectAnthropic: Client = async (url, call, options) => {
  if (!call.streamed) return callAnthropic(url, call, options);
  const { messages, body } = prepare("@anthropic-ai/sdk", url, call, options);
  const stream = messages.stream(body, { signal: options.signal });
  await readEvents(stream, options);
  return stream.finalMessage();
};
