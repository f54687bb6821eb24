import { findProvider } from "@pydantic/genai-prices";

export interface ModelRef {
  provider: string;
  model: string;
}

/** A name and a provider to look up in the catalogue. With no provider, it goes by the model's maker. */
export type Reading = [model: string, providerId: string | undefined];

/** Matches a name that has one of these as a whole word, once `dashed`. */
function anyWord(...words: string[]): RegExp {
  return new RegExp(`(^|-)(${words.join("|")})(-|$)`);
}

function dashed(name: string): string {
  return name.toLowerCase().replace(/[^a-z0-9]+/g, "-");
}

const SELF_HOSTED = anyWord(
  "(chat)?ollama(chat|llm)?",
  "(hosted)?vllm",
  "sglang",
  "llama-?(cpp|file|server)",
  "lm-?studio",
  "local-?ai",
  "self-?hosted",
  "tgi",
  "text-generation-(inference|webui)",
  "oobabooga",
  "kobold-?cpp",
  "xinference",
  "triton",
  "mlx",
  "gpt4all",
  "lemonade",
  "docker-model-runner",
);

/** How local runtimes name a model: `deepseek-r1:8b`, `mistral:latest` or a file of weights. */
const LOCAL_MODEL = /:(latest$|[\d.x]+b\b)|\.gguf$/i;

/**
 * Names that the catalogue does not know, or takes for the maker's own API, as it does `az.ai.openai`.
 * Clouds come first, since their names often hold a maker's.
 */
const ALIASES: readonly [name: RegExp, providerId: string][] = [
  [/bedrock|^aws(-|$)/, "aws"],
  [/azure|^az-/, "azure"],
  [/vertex|^gcp(-|$)/, "google"],
  [/^x-?ai(-|$)/, "x-ai"],
  [/^z-?ai(-|$)/, "zai"],
  [/^zhipu/, "zhipuai"],
  [/^together/, "together"],
  [/^fireworks/, "fireworks"],
];

/** The catalogue's id for a provider. The AI SDK adds the API to a name, as in `groq.chat`. */
function findHost(name: string): string | undefined {
  const alias = ALIASES.find(([pattern]) => pattern.test(dashed(name)));
  if (alias) return alias[1];
  return (findProvider({ providerId: name }) ?? findProvider({ providerId: dashed(name).split("-")[0] }))?.id;
}

/** Such as `amazon.nova-pro-v1:0` or `us.anthropic.claude-opus-5`, which is also how an ARN ends. */
const BEDROCK_ID = /^([a-z-]+\.)?[a-z][a-z0-9]*\.[a-z]/i;

/** OpenAI's names that the catalogue does not trace to their maker. */
const OPENAI_MODEL = /^(text-embedding-(3|ada)|chatgpt-|codex-|computer-use-|ft:)/i;

/** The ways to look a model up, likeliest first. One on its user's own hardware has none: no API's price fits it. */
export function listReadings({ provider, model }: ModelRef): Reading[] {
  const prefixes = model.split("/");
  const bare = prefixes.pop() ?? "";
  if ([provider, ...prefixes].some((name) => SELF_HOSTED.test(dashed(name)))) return [];
  const host = findHost(provider);
  const hosted: Reading[] = host ? [model, bare].map((name) => [name, host]) : [];
  if (LOCAL_MODEL.test(bare)) return hosted;

  const readings: Reading[] = BEDROCK_ID.test(bare) ? [[bare, "aws"], ...hosted] : hosted;
  const maker = OPENAI_MODEL.test(bare) ? "openai" : undefined;
  const [prefix] = prefixes;
  if (prefix === undefined) return [...readings, [model, maker]];
  // Variants such as `:free` exist only at OpenRouter and must not take the plain model's price.
  if (bare.includes(":")) readings.push([model, "openrouter"]);
  const named = findHost(prefix);
  if (named) readings.push([model.slice(prefix.length + 1), named], [bare, named]);
  return [...readings, [model, undefined], [bare, maker], [model, "openrouter"]];
}
