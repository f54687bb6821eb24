import { Random } from "@/lib/demo/random";
import type { JsonObject } from "@/lib/records/types";
import { DAY, HOUR, SECOND, type Span } from "@/lib/time/units";

const SERVICES = "chat search video agent novel support mail docs voice sales review notes".split(" ");
const ROUTES = ["reply", "summary", "tools"];
const LANGUAGES = ["en", "en", "en", "zh", "de", "ko", "ru", "es"];
const USERS = 50_000;
const LONGEST_SESSION = 15;

const MODELS = [
  { provider: "openai", model: "gpt-4o-mini", window: 128_000 },
  { provider: "anthropic", model: "claude-sonnet-4-5", window: 200_000 },
  { provider: "openai", model: "gpt-5", window: 400_000 },
  { provider: "google", model: "gemini-2.5-flash", window: 1_000_000 },
  { provider: "deepseek", model: "deepseek-v4-pro", window: 1_000_000 },
  { provider: "openrouter", model: "google/gemini-2.5-pro", window: 1_000_000 },
  { provider: "anthropic", model: "claude-haiku-4-5", window: 200_000 },
  { provider: "vllm", model: "inhouse-70b", window: 131_072 },
];

export interface TrafficShape {
  turns: number;
  /** Running at once. Each day's release replaces them all. */
  pods: number;
}

interface Pod {
  env: string;
  service: string;
  instance: string;
  version: string;
  models: typeof MODELS;
}

function fleetOf(day: number, pods: number): Pod[] {
  return Array.from({ length: pods }, (_, pod) => {
    const [kind, replica] = [pod % SERVICES.length, Math.floor(pod / SERVICES.length)];
    return {
      env: replica % 6 === 5 ? "staging" : "prod",
      service: SERVICES[kind] as string,
      instance: `${SERVICES[kind]}-${day}-${replica}`,
      version: `1.${day}.0`,
      models: [...MODELS, ...MODELS].slice(kind % MODELS.length, (kind % MODELS.length) + 3),
    };
  });
}

function* release(fleet: readonly Pod[], ts: number): Generator<JsonObject> {
  yield { type: "marker", ts, title: `Release ${fleet[0]?.version}` };
  for (const { models, ...place } of fleet) {
    for (const { provider, model, window } of models) {
      yield { type: "startup", ts, ...place, provider, model, context_window: window, max_output_tokens: 4096 };
    }
  }
}

/** About one turn in a hundred breaks. `video` cuts Chinese far more often, and `novel` runs on the wrong window. */
function* session(random: Random, start: number, pod: Pod, length: number): Generator<JsonObject> {
  const { provider, model, window } = random.pick(pod.models);
  const [id, user, route] = [random.id("ses"), random.between(1, USERS), random.pick(ROUTES)];
  const [lang, paid, tools] = [random.pick(LANGUAGES), user % 3 === 0, route === "tools"];
  const cutOdds = pod.service === "video" && lang === "zh" ? 0.2 : 0.006;
  let [ts, input, cached] = [start, random.around(5000, 0.4), 0];
  let [request, attempt] = [random.id("req"), 1];

  for (let left = length; left > 0; left--) {
    const cap = 4096 * Math.min(attempt, 2);
    const [cut, failed, callsTool] = [random.chance(cutOdds), random.chance(0.005), tools && random.chance(0.6)];
    const output = failed ? 0 : cut ? cap : random.around(350, 0.8, cap - 1);
    const blank = callsTool || random.chance(cut ? 0.3 : 0.001);
    yield {
      id: random.id("call"),
      ts,
      env: pod.env,
      service: pod.service,
      instance: pod.instance,
      version: pod.version,
      route,
      provider,
      model,
      session: id,
      user: `u-${user}`,
      request_id: request,
      attempt,
      billing: !paid ? "free" : failed ? "refunded" : "paid",
      charged: paid && !failed ? 2 : undefined,
      stop_reason: failed ? "error" : cut ? "length" : callsTool ? "tool_calls" : "stop",
      error: failed ? "503 The server is overloaded" : undefined,
      input_tokens: input,
      cache_read_tokens: cached,
      output_tokens: output,
      reasoning_tokens: model === "gpt-5" ? Math.floor(output * random.fraction()) : undefined,
      max_output_tokens: cap,
      text_length: blank ? 0 : Math.round(output * (3.4 + random.fraction())),
      context_window: pod.service === "novel" && route === "reply" ? 200_000 : window,
      request_bytes: tools ? input * 4 + random.between(0, 999) : undefined,
      overhead_bytes: tools ? 9400 : undefined,
      tools_offered: tools ? 8 : undefined,
      duration_ms: random.around(500, 0.3) + output * 11,
      tags: { lang, plan: paid ? "pro" : "trial" },
    };
    ts += random.between(2 * SECOND, 40 * SECOND);
    if ((cut || failed) && random.chance(0.6)) {
      attempt++;
    } else {
      [cached, input] = [input, input + random.around(700, 0.6)];
      if (!callsTool) [request, attempt] = [random.id("req"), 1];
    }
  }
}

/** Exactly `turns` turns in sessions of 50,000 users, with their startups and markers, roughly in time order. */
export function* traffic(span: Span, { turns, pods }: TrafficShape): Generator<JsonObject> {
  const random = new Random(span.from);
  const lastStart = span.to - Math.min(HOUR / 6, (span.to - span.from) / 2);
  let [day, fleet] = [-1, [] as Pod[]];
  for (let made = 0; made < turns;) {
    const start = Math.floor(span.from + ((lastStart - span.from) * made) / turns);
    if (Math.floor((start - span.from) / DAY) > day) {
      fleet = fleetOf(++day, pods);
      yield* release(fleet, start);
    }
    const length = Math.min(random.between(1, LONGEST_SESSION), turns - made);
    yield* session(random, start, random.pick(fleet), length);
    made += length;
  }
}
