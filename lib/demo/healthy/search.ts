import { SECOND } from "@/lib/time/units";
import type { Random } from "../random";
import { type Simulated, turn } from "../simulated";
import type { Deployment, Workload } from "./workload";

const EMBEDDER = { provider: "openai", model: "text-embedding-3-small", context_window: 8192 };
/** Declared as a round million. */
const WRITER = { provider: "google", model: "gemini-2.5-flash", context_window: 1_048_576 };

const CAP = 2000;
const CAP_AS_ROUNDED_BY_PROVIDER = 1984;
const TEMPLATE_TOKENS = 312;

function* query(random: Random, ts: number, deployment: Deployment): Generator<Simulated> {
  const short = { ...deployment, ts, input_tokens: random.around(40, 0.5) };
  yield turn(random, { ...short, ...EMBEDDER, route: "embed", purpose: "embedding", output_tokens: 0 });
  if (random.chance(0.2)) {
    const oneToken = { max_output_tokens: 1, output_tokens: 1, stop_reason: "MAX_TOKENS" };
    yield turn(random, { ...short, ...WRITER, ...oneToken, route: random.pick(["is-question", "health"]) });
  }
  if (random.chance(0.2)) {
    yield turn(random, { ...short, ...WRITER, route: "scorecard", output_tokens: TEMPLATE_TOKENS });
  }

  const call = {
    ...deployment,
    ...WRITER,
    ts: ts + SECOND,
    route: "answer",
    request_id: random.id("req"),
    user: `u-${random.between(5000, 8999)}`,
    billing: "free",
    stop_reason: "STOP",
    max_output_tokens: CAP,
    input_tokens: random.around(5200, 0.4),
  };
  if (random.chance(0.0005)) {
    yield turn(random, { ...call, stop_reason: "MAX_TOKENS", output_tokens: CAP_AS_ROUNDED_BY_PROVIDER });
    const output_tokens = random.between(CAP + 50, 3500);
    yield turn(random, { ...call, ts: ts + 20 * SECOND, attempt: 2, max_output_tokens: 2 * CAP, output_tokens });
  } else {
    // Tools that run at the provider add output that the cap does not count.
    const output_tokens = random.chance(0.005) ? random.between(CAP + 50, 3200) : random.around(380, 0.5, CAP - 100);
    yield turn(random, { ...call, output_tokens });
  }
}

/** Free answers over retrieved text, with embeddings, one-token classifiers and a template of fixed length. */
export const SEARCH: Workload = {
  service: "search",
  instances: 2,
  share: 0.27,
  turnsPerEpisode: 2.4,
  declares: [EMBEDDER, { ...WRITER, context_window: 1_000_000 }],
  episode: query,
};
