import { HOUR, MINUTE, type Span } from "@/lib/time/units";
import { arrivals } from "../arrivals";
import type { Random } from "../random";
import { marker, type Simulated, turn } from "../simulated";

const PLACE = { env: "prod", service: "hermes", instance: "hermes-1", version: "0.9.0" };
const MODEL = { provider: "anthropic", model: "claude-haiku-4-5", context_window: 200_000 };

const DECLARED_CAP = 16_384;
const PROVIDER_DEFAULT = 4096;
const TURNS_PER_DAY = 800;

function reply(random: Random, ts: number, route: "cli" | "gateway", needed: number): Simulated {
  const cut = route === "gateway" && needed >= PROVIDER_DEFAULT;
  return turn(random, {
    ...PLACE,
    ...MODEL,
    ts,
    route,
    request_id: random.id("req"),
    user: `u-${random.between(300, 419)}`,
    input_tokens: random.around(6500, 0.5),
    max_output_tokens: route === "cli" ? DECLARED_CAP : undefined,
    output_tokens: cut ? PROVIDER_DEFAULT : needed,
    stop_reason: cut ? "max_tokens" : "end_turn",
  });
}

/** The config sets a cap of 16,384. The CLI sends it; the gateway sends none, and gets the provider's default. */
export function* droppedCap(random: Random, span: Span): Generator<Simulated> {
  const now = span.to;
  const opened = now - 18 * HOUR;
  const length = (): number => random.around(1400, 0.75, 14_000);
  yield { type: "startup", ts: span.from, ...PLACE, ...MODEL, max_output_tokens: DECLARED_CAP };
  yield marker(opened, "Open the chat gateway", { service: PLACE.service });
  for (const ts of arrivals(random, span, TURNS_PER_DAY)) yield reply(random, ts, "cli", length());
  for (const ts of arrivals(random, { from: opened, to: now }, TURNS_PER_DAY)) {
    yield reply(random, ts, "gateway", length());
  }
  // Whatever the hour, the fault shows in the last minutes.
  for (const minutes of [1, 3, 6]) yield reply(random, now - minutes * MINUTE, "gateway", 6000);
}
