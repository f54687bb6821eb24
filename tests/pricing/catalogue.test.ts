import { waitForUpdate } from "@pydantic/genai-prices";
import { expect, test } from "vitest";
import { findInCatalogue, TIME_OF_DAY_WORDS } from "@/lib/pricing/catalogue";

const LISTED = (await waitForUpdate()).flatMap((provider) => provider.models.map((model) => ({ provider, model })));

const SONNET = "anthropic.claude-sonnet-4-5-20250929-v1:0";

const conditionsOf = (model) => (Array.isArray(model.prices) ? model.prices : [{ prices: model.prices }]);
const isTimed = (model) => conditionsOf(model).some(({ constraint }) => constraint?.type === "time_of_date");

/** Whether every name that the rule accepts has one of the words in it. */
function needsTimedWord(match): boolean {
  if (match.or) return match.or.every(needsTimedWord);
  if (match.and) return match.and.some(needsTimedWord);
  const text = match.equals ?? match.starts_with ?? match.ends_with ?? match.contains ?? "";
  return TIME_OF_DAY_WORDS.some((word) => text.toLowerCase().includes(word));
}

test("rollups keep the time of day for every model whose price depends on it", () => {
  const timed = LISTED.filter(({ model }) => isTimed(model));
  expect(timed).not.toEqual([]);
  expect(timed.filter(({ model }) => !needsTimedWord(model.match))).toEqual([]);
});

test("prices depend on nothing but the date, the time of day and the size", () => {
  const conditions = LISTED.flatMap(({ model }) => [...conditionsOf(model), ...(model.price_variants ?? [])]);
  const constraints = conditions.flatMap(({ constraint }) => constraint ?? []);
  const shapes = new Set(constraints.map((constraint) => Object.keys(constraint).sort().join()));
  expect([...shapes].sort()).toEqual(["end_time,start_time,type", "start_date,type"]);
});

test.each([
  ["", "anthropic/claude-sonnet-4-5", "anthropic/claude-sonnet-4-5"],
  ["our-gateway", "GPT-4o-2024-08-06", "openai/gpt-4o"],
  ["azure", "gpt-4o", "azure/gpt-4o"],
  ["openrouter", "google/gemini-2.5-pro", "openrouter/google/gemini-2.5-pro"],
  ["", "deepseek/deepseek-r1:free", "openrouter/deepseek/deepseek-r1:free"],
  ["Ollama", "deepseek-r1:7b", undefined],
  ["openai", "inhouse-8b", undefined],
  ["", "deepseek-r1:8b", undefined],
  ["", "ollama/deepseek-r1", undefined],
  ["litellm", "ollama_chat/deepseek-r1", undefined],
  ["openai", "hosted_vllm/deepseek-ai/deepseek-r1", undefined],
  ["dev-llm", "gpt-4o", "openai/gpt-4o"],
  ["", "amazon.nova-pro-v1:0", "aws/amazon.nova-pro-v1:0"],
  ["", "us.meta.llama3-3-70b-instruct-v1:0", "aws/meta.llama3-3-70b-instruct-v1:0"],
  ["", `us.${SONNET}`, `aws/regional.${SONNET}`],
  ["anthropic", `global.${SONNET}`, `aws/global.${SONNET}`],
  ["", `bedrock/converse/eu.${SONNET}`, `aws/regional.${SONNET}`],
  ["", `arn:aws:bedrock:us-east-1::foundation-model/${SONNET}`, `aws/regional.${SONNET}`],
  ["aws.bedrock", `arn:aws:bedrock:us-east-1:123456789012:inference-profile/global.${SONNET}`, `aws/global.${SONNET}`],
  ["aws.bedrock", "arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/a1b2c3", undefined],
  ["", "text-embedding-3-small", "openai/text-embedding-3-small"],
  ["our-gateway", "chatgpt-4o-latest", "openai/chatgpt-4o-latest"],
  ["", "azure/gpt-4o", "azure/gpt-4o"],
  ["litellm", "groq/openai/gpt-oss-120b", "groq/openai/gpt-oss-120b"],
  ["", "openrouter/google/gemini-2.5-pro", "openrouter/google/gemini-2.5-pro"],
])("provider %j and model %j are listed as %j", (provider, model, name) => {
  expect(findInCatalogue({ provider, model })?.name).toBe(name);
});

test.each([
  [
    "aws",
    "claude-3-5-haiku-20241022",
    "aws.bedrock amazon-bedrock amazon_bedrock bedrock_converse anthropic-bedrock AWS",
  ],
  ["google", "claude-sonnet-4-5", "gcp.vertex_ai vertex_ai vertex.anthropic.messages anthropic_vertex google_vertexai"],
  ["google", "gemini-2.5-pro", "gcp.gemini gcp.gen_ai google_genai google.generative-ai gemini"],
  ["azure", "gpt-4o", "az.ai.openai azure.ai.openai az.ai.inference azure_openai azure.chat azure_ai"],
  ["groq", "openai/gpt-oss-120b", "groq groq.chat Groq"],
  ["x-ai", "grok-4", "xai x_ai xai.chat"],
  ["openrouter", "openai/gpt-4o", "openrouter openrouter.chat"],
  ["perplexity", "sonar", "perplexity perplexity.chat"],
  [undefined, "deepseek-r1", "ollama ollama_chat ollama.chat ChatOllama hosted_vllm vLLM lm_studio lmstudio llamafile"],
  [undefined, "deepseek-r1", "llama.cpp llama_cpp sglang LocalAI xinference docker_model_runner"],
])("%s's price for %s applies under the names %s", (host, model, names) => {
  const hosts = names.split(" ").map((provider) => findInCatalogue({ provider, model })?.name.split("/")[0]);
  expect(hosts).toEqual(names.split(" ").map(() => host));
});
