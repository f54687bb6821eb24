import { CAP, type Call, MODELS, SYSTEM_PROMPT, TOOL, writePrompt } from "../calls";
import { type CallOptions, type Client, CONNECTION, load } from "./client";

const PACKAGES = {
  5: { ai: "ai-v5", openai: "ai-v5-openai", anthropic: "ai-v5-anthropic" },
  6: { ai: "ai-v6", openai: "ai-v6-openai", anthropic: "ai-v6-anthropic" },
  7: { ai: "ai", openai: "@ai-sdk/openai", anthropic: "@ai-sdk/anthropic" },
};
type Version = keyof typeof PACKAGES;

// A model given as a string would go to Vercel's gateway, so each is made by its provider's package.
function makeModel(version: Version, url: string, { api }: Call, fetch: CallOptions["fetch"]) {
  const settings = { apiKey: CONNECTION.apiKey, baseURL: `${url}/v1`, fetch };
  const { openai, anthropic } = PACKAGES[version];
  const provider = api === "messages" ? load(anthropic).createAnthropic(settings) : load(openai).createOpenAI(settings);
  return provider[api](MODELS[api].asked);
}

/** It gives the result of `generateText`, or what `streamText` hands to `onFinish`. */
export function makeAiSdkClient(version: Version, { telemetry = false, details = false } = {}): Client {
  return async (url, call, { signal, headers, fetch, onEvent }) => {
    const { generateText, streamText, jsonSchema } = load(PACKAGES[version].ai);
    const request = {
      model: makeModel(version, url, call, fetch),
      system: SYSTEM_PROMPT,
      prompt: writePrompt(call),
      tools: { [TOOL.name]: { description: TOOL.description, inputSchema: jsonSchema(TOOL.schema) } },
      maxOutputTokens: CAP,
      maxRetries: CONNECTION.maxRetries,
      providerOptions: { openai: { serviceTier: call.reply?.tier } },
      experimental_telemetry: {
        isEnabled: telemetry,
        ...(version >= 7 && {
          integrations: [new (load("@ai-sdk/otel").OpenTelemetry)({ usage: details, providerMetadata: details })],
        }),
      },
      abortSignal: signal,
      headers,
    };
    if (!call.streamed) return generateText(request);

    const end: { result?: unknown; error?: unknown } = {};
    const keep = (part: typeof end) => void Object.assign(end, part);
    const { fullStream } = streamText({ ...request, onFinish: (result) => keep({ result }), onError: keep });
    for await (const event of fullStream) onEvent(event);
    if (end.error) throw end.error;
    return end.result;
  };
}
