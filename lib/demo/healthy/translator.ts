import { turn } from "../simulated";
import type { Workload } from "./workload";

const MODEL = { provider: "openai", model: "gpt-4.1-mini", context_window: 1_000_000 };

/** A batch job whose logger has never written a stop reason. */
export const TRANSLATOR: Workload = {
  service: "translator",
  instances: 1,
  share: 0.03,
  turnsPerEpisode: 1,
  declares: [MODEL],
  *episode(random, ts, deployment) {
    const input_tokens = random.around(900, 0.5);
    yield turn(random, {
      ...deployment,
      ...MODEL,
      ts,
      route: random.pick(["翻译", "번역", "перевод"]),
      stop_reason: undefined,
      service_tier: "batch",
      input_tokens,
      output_tokens: random.around(input_tokens, 0.15),
    });
  },
};
