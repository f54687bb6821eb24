import { HOUR, MINUTE, SECOND, type Span } from "@/lib/time/units";
import type { Random } from "../random";
import { marker, type Simulated, turn } from "../simulated";

const SERVICE = "ainovel";
const MODEL = { provider: "deepseek", model: "deepseek-v4-pro" };
const DECLARED = { context_window: 1_000_000, compact_at: 850_000 };
const FALLBACK_WINDOW = 200_000;

const BOTS = [
  { instance: "bot-1", wrongLines: 46, firstAfterPatch: 35_753, lastAfterPatch: 96_000 },
  { instance: "bot-2", wrongLines: 5, firstAfterPatch: 26_701, lastAfterPatch: 71_000 },
  { instance: "bot-3", wrongLines: 61, firstAfterPatch: 34_404, lastAfterPatch: 118_000 },
  { instance: "bot-4", wrongLines: 99, firstAfterPatch: 80_154, lastAfterPatch: 213_855 },
];

interface Bot {
  env: string;
  instance: string;
  version: string;
}

interface Stint extends Span {
  calls: number;
  window: number;
  context: [first: number, last: number];
}

function startup(bot: Bot, ts: number): Simulated {
  return { type: "startup", ts, service: SERVICE, ...bot, ...MODEL, ...DECLARED };
}

/** A bot writes on, its context growing evenly. Its editor, which looks the window up rightly, reads along. */
function* writing(random: Random, bot: Bot, { from, to, calls, window, context }: Stint): Generator<Simulated> {
  const shared = { ...bot, ...MODEL, service: SERVICE };
  const session = random.id("book");
  for (let call = 0; call < calls; call++) {
    const progress = call / (calls - 1);
    const ts = Math.round(from + progress * (to - from)) + random.between(0, 20 * SECOND);
    const input_tokens = Math.round(context[0] + progress * (context[1] - context[0]));
    yield turn(random, {
      ...shared,
      ts,
      session,
      route: "writer",
      context_window: window,
      input_tokens,
      cache_read_tokens: call === 0 ? 0 : Math.round(input_tokens * 0.8),
      output_tokens: random.around(2800, 0.3),
    });
    if (call % 6 !== 2) continue;
    const review = { input_tokens: random.around(14_000, 0.2), output_tokens: random.around(600, 0.4) };
    yield turn(random, { ...shared, ...review, ts, route: "editor", context_window: DECLARED.context_window });
  }
}

function* onFallback(random: Random, bot: Bot, span: Span, calls: number): Generator<Simulated> {
  yield startup(bot, span.from - MINUTE);
  yield* writing(random, bot, { ...span, calls, window: FALLBACK_WINDOW, context: [26_000, 46_000] });
}

/** Four bots declare a million tokens, and their writer runs on 200,000. Staging has been patched and prod has not. */
export function* windowFallback(random: Random, { from, to: now }: Span): Generator<Simulated> {
  const window = DECLARED.context_window;
  const [deployed, patched] = [now - 11 * HOUR, now - 5 * HOUR];
  const lateLines: Simulated[] = [];
  yield marker(deployed - 2 * MINUTE, "Deploy ainovel 0.7.0", { service: SERVICE });
  yield marker(patched, "Patch the provider name", { service: SERVICE, env: "staging" });

  for (const [index, { instance, wrongLines, firstAfterPatch, lastAfterPatch }] of BOTS.entries()) {
    const lastBook = { env: "prod", instance, version: "0.6.2" };
    yield startup(lastBook, from);
    yield* writing(random, lastBook, { from, to: now - 26 * HOUR, calls: 400, window, context: [24_000, 260_000] });

    const latest = now - (index + 1) * 40 * SECOND;
    yield* onFallback(random, { env: "prod", instance, version: "0.7.0" }, { from: deployed, to: latest }, wrongLines);

    const staged = { env: "staging", instance, version: "0.7.0" };
    const wrong = [...onFallback(random, staged, { from: deployed, to: patched - MINUTE }, 30)];
    lateLines.push(...wrong.splice(-3));
    yield* wrong;
    yield startup(staged, patched);
    const context: Stint["context"] = [firstAfterPatch, lastAfterPatch];
    yield* writing(random, staged, { from: patched + MINUTE, to: latest, calls: 45, window, context });
    // Two had their model changed in config and were not restarted.
    if (index >= 2) continue;
    yield { ...startup(staged, now - 2 * HOUR), type: "config", model: "deepseek-v4-flash" };
  }

  yield turn(random, {
    ...MODEL,
    ts: now - 3 * HOUR,
    env: "staging",
    service: SERVICE,
    instance: "bot-1",
    version: "0.7.0",
    route: "by-hand",
    purpose: "probe",
    context_window: window,
    input_tokens: 345_042,
    output_tokens: 9,
  });
  yield* lateLines;
}
