import { MINUTE, SECOND } from "@/lib/time/units";
import type { Random } from "../random";
import { type Simulated, type TurnDetails, toolCall, turn } from "../simulated";
import type { Deployment, Workload } from "./workload";

const SMALL = { provider: "openai", model: "gpt-4o-mini", context_window: 128_000 };
const LARGE = { provider: "anthropic", model: "claude-sonnet-4-5", context_window: 200_000 };
/** No catalogue has a price for it. */
const IN_HOUSE = { provider: "vllm", model: "inhouse-guard-8b", context_window: 32_768 };

const CAP = 2048;
const TITLE_CAP = 48;
const LANGUAGES = ["en", "en", "en", "en", "de", "zh", "ko", "ru"];
const SHOPS = ["example-books", "example-travel", "example-bank", "示例商店", "예시 상점", "Пример-маркет"];

/** The calls that answer one message. Now and then one is refused, stopped by the user, or fails and is retried. */
function* answer(random: Random, call: TurnDetails & { provider: string }): Generator<Simulated> {
  const reply = { ...call, output_tokens: random.around(210, 0.6, CAP - 100) };
  const retry = { ...reply, ts: call.ts + 4 * SECOND, attempt: 2 };
  const failure = { ...call, stop_reason: "error", error: "503 The server is overloaded", output_tokens: 0 };
  if (random.chance(0.004)) {
    yield turn(random, { ...call, stop_reason: "content_filter", output_tokens: 0 });
  } else if (random.chance(0.008)) {
    yield turn(random, { ...call, stop_reason: "cancelled", output_tokens: 0 });
  } else if (random.chance(0.005)) {
    yield turn(random, failure);
    yield turn(random, retry);
  } else if (call.billing === "paid" && random.chance(0.003)) {
    yield turn(random, { ...failure, billing: "refunded", charged: undefined });
  } else if (random.chance(0.0005)) {
    yield turn(random, { ...call, stop_reason: "length", output_tokens: CAP });
    yield turn(random, { ...retry, max_output_tokens: 2 * CAP, output_tokens: CAP + random.between(50, 1500) });
  } else if (random.chance(0.25)) {
    yield turn(random, { ...call, ...toolCall(call.provider), output_tokens: random.around(45, 0.3) });
    yield turn(random, { ...reply, ts: call.ts + 2 * SECOND });
  } else {
    yield turn(random, reply);
  }
}

function* conversation(random: Random, start: number, deployment: Deployment): Generator<Simulated> {
  const customer = random.between(1000, 4999);
  const paid = customer % 5 < 2;
  const model = paid ? LARGE : SMALL;
  const tags = { lang: random.pick(LANGUAGES), shop: random.pick(SHOPS) };
  const shared = { ...deployment, session: random.id("chat"), user: `u-${customer}`, tags };

  let ts = start;
  let context = random.around(1900, 0.1);
  let cached = 0;
  for (let left = random.between(1, 6); left > 0; left--) {
    yield* answer(random, {
      ...shared,
      ...model,
      ts,
      route: "reply",
      request_id: random.id("req"),
      billing: paid ? "paid" : "free",
      charged: paid ? 1 : undefined,
      max_output_tokens: CAP,
      input_tokens: context,
      cache_read_tokens: cached,
      cache_write_tokens: paid ? context - cached : undefined,
    });
    // After an idle gap the provider's cache has expired.
    const idle = random.chance(0.05);
    ts += idle ? random.between(12, 40) * MINUTE : random.between(15, 120) * SECOND;
    cached = idle ? 0 : context;
    context += random.around(300, 0.4);
  }

  const aside = { ...deployment, tags, input_tokens: random.around(260, 0.3) };
  if (random.chance(0.5)) {
    const output_tokens = random.between(8, TITLE_CAP - 1);
    yield turn(random, { ...aside, ...SMALL, ts, route: "title", max_output_tokens: TITLE_CAP, output_tokens });
  }
  if (random.chance(0.15)) {
    yield turn(random, { ...aside, ...IN_HOUSE, ts: start, route: "guard", output_tokens: random.between(4, 30) });
  }
}

/** Free and paid conversations, with tool calls, a cache, and titles that only just fit their cap. */
export const SUPPORT_CHAT: Workload = {
  service: "support-chat",
  instances: 3,
  share: 0.45,
  turnsPerEpisode: 5,
  declares: [SMALL, LARGE, IN_HOUSE],
  episode: conversation,
};
