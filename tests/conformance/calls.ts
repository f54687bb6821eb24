export const APIS = ["chat", "responses", "messages"] as const;
export type Api = (typeof APIS)[number];

/** `input` includes both cache counts, and `output` the reasoning. */
export interface Counts {
  input: number;
  cacheRead: number;
  cacheWrite: number;
  cacheWriteHour: number;
  output: number;
  reasoning: number;
}

export interface Reply {
  ending: "natural" | "cut" | "tool" | "refusal";
  text: string;
  toolCalls: number;
  counts: Counts;
  tier?: "flex" | "priority";
}

export interface Failure {
  status: number;
  type: string;
  code?: string;
  message: string;
  /** The size of the prompt, where the message gives it. */
  refusedSize?: number;
}

/** One request, and what the stand-in answers. It has either a reply or a failure. */
export interface Call {
  name: string;
  kind: Kind;
  api: Api;
  streamed: boolean;
  reply?: Reply;
  failure?: Failure;
}

export const CAP = 4000;
export const SYSTEM_PROMPT = "Answer as the harbour office.";
export const THOUGHT = "The tide table should settle this.";
export const TOOL = {
  name: "look_up_tide",
  description: "Gives the next high water.",
  schema: { type: "object", properties: { port: { type: "string" } }, required: ["port"], additionalProperties: false },
};
export const TOOL_INPUT = { port: "Brest" };

/** The alias that the app asks for, and the model that answers. */
export const MODELS = {
  chat: { provider: "openai", asked: "gpt-5", served: "gpt-5-2025-08-07" },
  responses: { provider: "openai", asked: "gpt-5", served: "gpt-5-2025-08-07" },
  messages: { provider: "anthropic", asked: "claude-sonnet-4-6", served: "claude-sonnet-4-6" },
} as const;

function reply(ending: Reply["ending"], text: string, counts: Partial<Counts>, rest: Partial<Reply> = {}) {
  const none = { input: 0, cacheRead: 0, cacheWrite: 0, cacheWriteHour: 0, output: 0, reasoning: 0 };
  return { reply: { ending, text, toolCalls: 0, counts: { ...none, ...counts }, ...rest } };
}

function script(api: Api) {
  const isAnthropic = api === "messages";
  const writes = isAnthropic ? { cacheWrite: 30_000, cacheWriteHour: 20_000 } : {};
  return {
    whole: reply("natural", "High water is at 06:42, café opens after.", { input: 1200, output: 340, reasoning: 128 }),
    cut: reply("cut", "The tides this week are as follows: Mon", { input: 2100, output: CAP, reasoning: 512 }),
    starved: reply("cut", "", { input: 2300, output: CAP, reasoning: CAP }),
    blank: reply("natural", "", { input: 2400, output: 704, reasoning: 700 }),
    tools: reply("tool", "", { input: 1500, output: 90 }, { toolCalls: 2 }),
    // Less is cached than not, so that a reader cannot tell from the sizes whether the input includes the cache.
    cached: reply("natural", "Nothing has changed.", { input: 150_000, cacheRead: 40_000, ...writes, output: 200 }),
    tier: reply(
      "natural",
      "Low water is at 12:55.",
      { input: 9000, output: 600 },
      { tier: isAnthropic ? "priority" : "flex" },
    ),
    refused: reply("refusal", "", { input: 800, output: 12 }),
    // The stand-in stalls, in a stream after this text, until the app leaves.
    aborted: reply("natural", "The first words", { input: 3100, output: 50 }),
    overflow: {
      failure: {
        status: 400,
        type: "invalid_request_error",
        code: "context_length_exceeded",
        refusedSize: isAnthropic ? 1_081_000 : 281_000,
        message: isAnthropic
          ? "prompt is too long: 1081000 tokens > 1000000 maximum"
          : "Input tokens exceed the configured limit of 272000 tokens. Your messages resulted in 281000 tokens.",
      },
    },
    limited: {
      failure: isAnthropic
        ? {
            status: 429,
            type: "rate_limit_error",
            message: "This request would exceed your organization's rate limit.",
          }
        : { status: 429, type: "tokens", code: "rate_limit_exceeded", message: "Rate limit reached for gpt-5." },
    },
    failed: {
      failure: isAnthropic
        ? { status: 529, type: "overloaded_error", message: "Overloaded" }
        : { status: 500, type: "server_error", message: "The server had an error while processing your request." },
    },
  };
}

export type Kind = keyof ReturnType<typeof script>;

export const CALLS: Call[] = APIS.flatMap((api) =>
  [false, true].flatMap((streamed) =>
    Object.entries(script(api)).map(([kind, answer]) => ({
      name: `${api}-${streamed ? "streamed" : "plain"}-${kind}`,
      kind: kind as Kind,
      api,
      streamed,
      ...answer,
    })),
  ),
);

/** The stand-in tells the calls apart by this. */
export const writePrompt = (call: Call) => `When is high water? [${call.name}]`;
