import { HOUR, MINUTE, SECOND, type Span } from "@/lib/time/units";
import { arrivals } from "../arrivals";
import type { Random } from "../random";
import { marker, type Simulated, toolCall, turn } from "../simulated";

const PLACE = { env: "dev", service: "opencode" };
const MODEL = { provider: "openai", model: "gpt-5-mini", context_window: 400_000 };

const LEAN = { version: "1.1.0", overhead_bytes: 11_840, tools_offered: 6 };
const HEAVY = { version: "1.2.0", overhead_bytes: 29_871, tools_offered: 12 };
type Release = typeof LEAN;

const SESSIONS_PER_DAY = 90;

/** `actions` has the size in bytes of each request that each user action led to. */
function* session(
  random: Random,
  start: number,
  release: Release,
  id: string,
  actions: number[][],
): Generator<Simulated> {
  const shared = { ...PLACE, ...MODEL, ...release, user: `u-${random.between(200, 219)}`, max_output_tokens: 32_000 };
  let ts = start;
  let cached = 0;
  for (const sizes of actions) {
    const request_id = random.id("req");
    for (const [call, request_bytes] of sizes.entries()) {
      const input_tokens = Math.round(request_bytes / 4.1);
      const last = call === sizes.length - 1;
      yield turn(random, {
        ...shared,
        ...(!last && toolCall(MODEL.provider)),
        ts,
        route: "build",
        session: id,
        request_id,
        request_bytes,
        input_tokens,
        cache_read_tokens: cached,
        output_tokens: random.around(last ? 260 : 70, 0.5),
      });
      cached = input_tokens;
      ts += random.between(3, 9) * SECOND;
    }
    ts += random.between(20, 90) * SECOND;
  }
  const title = { overhead_bytes: 2180, request_bytes: random.between(2250, 2600), tools_offered: 0 };
  const tokens = { input_tokens: random.between(540, 640), output_tokens: random.between(6, 18) };
  yield turn(random, { ...shared, ...title, ...tokens, ts: start, route: "title" });
}

function ordinaryActions(random: Random, release: Release): number[][] {
  const readsLargeFile = release === HEAVY && random.chance(0.12);
  let bytes = release.overhead_bytes + random.between(60, 400);
  const nextSize = (growth: number): number => {
    bytes += growth;
    return bytes;
  };
  return Array.from({ length: random.between(1, 3) }, (_, action) => {
    const step = readsLargeFile && action === 0 ? 48_000 : 1100;
    const later = Array.from({ length: random.between(1, 3) }, () => random.around(step, 0.3));
    return [random.between(30, 300), ...later].map(nextSize);
  });
}

/** A one-line request goes out with 30 KB of rules and tools, and grows to 139 KB once a file is read. */
export function* requestGrowth(random: Random, span: Span): Generator<Simulated> {
  const now = span.to;
  const upgraded = now - 16 * HOUR;
  yield { type: "startup", ts: span.from, ...PLACE, ...MODEL, version: LEAN.version };
  yield { type: "startup", ts: upgraded, ...PLACE, ...MODEL, version: HEAVY.version };
  yield marker(upgraded, `Upgrade opencode to ${HEAVY.version}`, PLACE);
  for (const start of arrivals(random, span, SESSIONS_PER_DAY)) {
    const release = start < upgraded ? LEAN : HEAVY;
    yield* session(random, start, release, random.id("ses"), ordinaryActions(random, release));
  }
  yield* session(random, now - 5 * MINUTE, HEAVY, "ses-read-small-file", [[29_963, 30_339]]);
  yield* session(random, now - 2 * MINUTE, HEAVY, "ses-read-large-file", [[29_963, 84_612, 139_008]]);
}
