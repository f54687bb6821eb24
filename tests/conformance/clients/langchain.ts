import { CAP, type Call, MODELS, SYSTEM_PROMPT, TOOL, writePrompt } from "../calls";
import { type Client, CONNECTION, load } from "./client";

function makeModel(url: string, { api, reply }: Call) {
  const settings = { ...CONNECTION, model: MODELS[api].asked, maxTokens: CAP };
  if (api === "messages")
    return new (load("@langchain/anthropic").ChatAnthropic)({ ...settings, anthropicApiUrl: url });
  const { ChatOpenAICompletions, ChatOpenAIResponses } = load("@langchain/openai");
  const Model = api === "chat" ? ChatOpenAICompletions : ChatOpenAIResponses;
  return new Model({ ...settings, service_tier: reply?.tier, configuration: { baseURL: `${url}/v1` } });
}

/** It gives the message, or the sum of a stream's chunks. */
export const callLangChain: Client = async (url, call, { signal, onEvent }) => {
  const tool = { name: TOOL.name, description: TOOL.description, parameters: TOOL.schema };
  const model = makeModel(url, call).bindTools([{ type: "function", function: tool }]);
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
