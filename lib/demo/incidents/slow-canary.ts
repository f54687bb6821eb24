import { DAY, MINUTE, type Span } from "@/lib/time/units";
import { arrivals } from "../arrivals";
import type { Random } from "../random";
import { marker, type Simulated, turn } from "../simulated";

const PLACE = { env: "prod", service: "notes" };
const MODEL = { provider: "openai", model: "gpt-5-mini", context_window: 400_000 };

const STABLE = { version: "5.1.0", instance: "notes-1", digestShare: 0.1, reasoning: 60 };
/** It lost the setting for a low reasoning effort on `summary`. It also happens to get more of the heavy digests. */
const CANARY = { version: "5.2.0", instance: "notes-canary", digestShare: 0.3, reasoning: 900 };

const TURNS_PER_DAY = 3000;
const CANARY_TURNS = 400;
const CANARY_AGE = 45 * MINUTE;

function call(random: Random, ts: number, { digestShare, reasoning, ...release }: typeof STABLE): Simulated {
  const isDigest = random.chance(digestShare);
  const reasoning_tokens = random.around(isDigest ? 300 : reasoning, 0.3);
  return turn(random, {
    ...PLACE,
    ...MODEL,
    ...release,
    ts,
    route: isDigest ? "digest" : "summary",
    max_output_tokens: 8000,
    input_tokens: random.around(isDigest ? 14_000 : 1800, 0.3),
    output_tokens: reasoning_tokens + random.around(isDigest ? 1100 : 220, 0.3),
    reasoning_tokens,
    ttft_ms: random.around(300, 0.2) + 11 * reasoning_tokens,
  });
}

/** A canary that breaks no reply, and so raises no finding, but is far slower and dearer on one route. */
export function* slowCanary(random: Random, { to: now }: Span): Generator<Simulated> {
  const [began, deployed] = [now - 2 * DAY, now - CANARY_AGE];
  for (const [{ version, instance }, ts] of [
    [STABLE, began],
    [CANARY, deployed],
  ] as const) {
    yield { type: "startup", ts, ...PLACE, ...MODEL, version, instance };
  }
  yield marker(deployed, `Canary of notes ${CANARY.version}`, { service: PLACE.service });
  for (const ts of arrivals(random, { from: began, to: now }, TURNS_PER_DAY)) yield call(random, ts, STABLE);
  // Whatever the hour, the last quarter of one has enough turns for the gate.
  for (let index = 0; index < CANARY_TURNS; index++) {
    yield call(random, deployed + Math.floor(((index + 0.5) * CANARY_AGE) / CANARY_TURNS), CANARY);
  }
}
