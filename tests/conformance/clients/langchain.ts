import { CAP, type Call, MODELS, SYSTEM_PROMPT, TOOL, writePrompt } from "../calls";
import { type CallOptions, type Client, CONNECTION, load } from "./client";

function makeModel(url: string, { api, reply }: Call, fetch: CallOptions["fetch"]) {
  const settings = { ...CONNECTION, model: MODELS[api].asked, maxTokens: CAP };
  if (api === "messages")
    return new (load("@langchain/anthropic").ChatAnthropic)({
      ...settings,
      anthropicApiUrl: url,
      clientOptions: { fetch },
    });
  const { ChatOpenAICompletions, ChatOpenAIResponses } = load("@langchain/openai");
  const Model = api === "chat" ? ChatOpenAICompletions : ChatOpenAIResponses;
  return new Model({ ...settings, service_tier: reply?.tier, configuration: { baseURL: `${url}/v1`, fetch } });
}

/** It gives the message, or the sum of a stream's chunks. */
export const callLangChain: Client = async (url, call, { signal, fetch, onEvent }) => {
  const tool = { name: TOOL.name, description: TOOL.description, parameters: TOOL.schema };
  const model = makeModel(url, call, fetch).bindTools([{ type: "function", function: tool }]);
  const messages = [
    ["system", SYSTEM_PROMPT],
    ["human", writePrompt(call)],
  ];
  if (!call.streamed) return model.invoke(messages, { signal });

  // Not `invoke` with `streaming`, which downloads a tokenizer to estimate the counts.
  const chunks = [];
  for await (const chunk of await model.stream(messages, { signal })) {
    chunks.push(chunk);
    onEvent(chunk);
  }
  return chunks.reduce((sum, chunk) => sum.concat(chunk));
};
