import { CAP, type Call, MODELS, SYSTEM_PROMPT, TOOL, writePrompt } from "../calls";
import { type CallOptions, type Client, CONNECTION, load, readEvents } from "./client";

function prepare(packageName: string, url: string, call: Call, { fetch }: CallOptions) {
  const client = new (load(packageName).OpenAI)({ ...CONNECTION, fetch, baseURL: `${url}/v1` });
  const shared = { model: MODELS[call.api].asked, service_tier: call.reply?.tier };
  const tool = { name: TOOL.name, description: TOOL.description, parameters: TOOL.schema };
  if (call.api === "responses") {
    const prompt = { instructions: SYSTEM_PROMPT, input: writePrompt(call) };
    const body = { ...shared, ...prompt, max_output_tokens: CAP, tools: [{ type: "function", ...tool }] };
    return { resource: client.responses, body };
  }
  const body = {
    ...shared,
    messages: [
      { role: "system", content: SYSTEM_PROMPT },
      { role: "user", content: writePrompt(call) },
    ],
    max_completion_tokens: CAP,
    tools: [{ type: "function", function: tool }],
    ...(call.streamed && { stream_options: { include_usage: true } }),
  };
  return { resource: client.chat.completions, body };
}

/** Reads a stream event by event. */
export function makeOpenAiClient(packageName: string): Client {
  return async (url, call, options) => {
    const { resource, body } = prepare(packageName, url, call, options);
    const { signal, headers } = options;
    const answer = await resource.create({ ...body, stream: call.streamed }, { signal, headers });
    return call.streamed ? readEvents(answer, options) : answer;
  };
}

export const callOpenAi = makeOpenAiClient("openai");

/** Has the package's helper put a stream together. */
export const collectOpenAi: Client = async (url, call, options) => {
  if (!call.streamed) return callOpenAi(url, call, options);
  const { resource, body } = prepare("openai", url, call, options);
  const stream = resource.stream(body, { signal: options.signal });
  await readEvents(stream, options);
  return call.api === "chat" ? stream.finalChatCompletion() : stream.finalResponse();
};
