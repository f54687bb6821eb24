import { SECOND } from "@/lib/time/units";
import type { Random } from "../random";
import { type Simulated, toolCall, turn } from "../simulated";
import type { Deployment, Workload } from "./workload";

const MODEL = { provider: "openai", model: "gpt-5" };
const CAP = 32_000;
const COMPACT_AT = 180_000;
/** The agent keeps a twentieth of its declared window in reserve. */
const RUNTIME_WINDOW = 258_400;

function* session(random: Random, start: number, deployment: Deployment): Generator<Simulated> {
  const shared = {
    ...deployment,
    ...MODEL,
    route: "agent",
    session: random.id("task"),
    user: `u-${random.between(100, 179)}`,
    billing: "paid",
    context_window: RUNTIME_WINDOW,
    max_output_tokens: CAP,
    overhead_bytes: 21_400,
    tools_offered: 9,
  };
  // What each call adds stays level while the cached part grows.
  const step = random.between(1500, 4500);
  let ts = start;
  let context = random.between(30_000, 42_000);
  let cached = 0;
  for (let actions = random.between(4, 10); actions > 0; actions--) {
    const request_id = random.id("req");
    for (let calls = random.between(2, 7); calls > 0; calls--) {
      const reasoning_tokens = random.around(220, 0.7, 6000);
      yield turn(random, {
        ...shared,
        ...(calls > 1 && toolCall(MODEL.provider)),
        ts,
        request_id,
        charged: 5,
        input_tokens: context,
        cache_read_tokens: cached,
        request_bytes: Math.round(context * 3.9),
        reasoning_tokens,
        output_tokens: reasoning_tokens + random.around(calls > 1 ? 120 : 420, 0.6, 6000),
      });
      ts += random.between(6, 25) * SECOND;
      cached = context;
      context += step;
    }
    if (context > COMPACT_AT) {
      const summary = { purpose: "compaction", input_tokens: context, cache_read_tokens: cached };
      yield turn(random, { ...shared, ...summary, ts, output_tokens: random.around(2400, 0.2) });
      const tokens_after = random.between(38_000, 46_000);
      yield { ...shared, type: "compaction", ts: ts + SECOND, tokens_before: context, tokens_after };
      [context, cached] = [tokens_after, 0];
    }
    ts += random.between(30, 200) * SECOND;
  }
}

/** Long tool-calling sessions that are compacted when they should be. */
export const CODE_AGENT: Workload = {
  service: "code-agent",
  instances: 2,
  share: 0.25,
  turnsPerEpisode: 32,
  declares: [{ ...MODEL, context_window: 272_000, max_output_tokens: CAP, compact_at: COMPACT_AT }],
  episode: session,
};
