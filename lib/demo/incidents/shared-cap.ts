import type { Filters } from "@/lib/records/dimensions";
import { HOUR, MINUTE, SECOND, type Span } from "@/lib/time/units";
import { arrivals } from "../arrivals";
import type { Random } from "../random";
import { marker, type Simulated, type TurnDetails, turn } from "../simulated";

const SERVICE = "video";
const FIXED_ENV = "prod-eu";
const BROKEN_ENV = "prod-asia";
const INSTANCES = ["video-1", "video-2", "video-3"];

const THINKER = { provider: "openrouter", model: "google/gemini-2.5-pro", context_window: 1_048_576 };
const TRIAL = { provider: "openrouter", model: "moonshotai/kimi-k2.5", context_window: 262_144 };

const [OLD_VERSION, FIXED_VERSION] = ["3.8.0", "3.8.1"];
const [OLD_CAP, NEW_CAP, HIGHEST_CAP] = [1500, 8000, 16_000];
const CREDITS = 12;
const ACTIONS_PER_DAY = 3000;

const LAUNCHED_AGO = 21 * HOUR;
const TRIAL_BEGAN_AGO = 13 * HOUR;
const FIXED_AGO = 9 * HOUR;

export interface DemoIncident extends Span {
  title: string;
  filters: Filters;
  fixedAt: number;
}

/** What a postmortem of the env that was fixed covers. */
export function sharedCapIncident(now: number): DemoIncident {
  return {
    title: "Prompt rewrites cut off by a cap shared with reasoning (simulated)",
    from: now - LAUNCHED_AGO,
    to: now,
    filters: { service: [SERVICE], env: [FIXED_ENV] },
    fixedAt: now - FIXED_AGO,
  };
}

/** The tokens that a rewrite takes when nothing stops it. */
interface Need {
  thinking: number;
  reply: number;
}

function needOf(random: Random, lang: string): Need {
  if (lang !== "zh") return { thinking: random.around(520, 0.25, 1150), reply: random.around(190, 0.2, 330) };
  const thinking = random.chance(0.2) ? random.around(5200, 0.6) : random.around(1020, 0.25);
  return { thinking, reply: random.around(340, 0.2) };
}

function action(random: Random, ts: number, env: string, lang: string, paid = random.chance(0.45)): TurnDetails {
  return {
    ...THINKER,
    ts,
    env,
    service: SERVICE,
    route: "rewrite-prompt",
    instance: random.pick(INSTANCES),
    version: OLD_VERSION,
    request_id: random.id("req"),
    user: `u-${random.between(10_000, 11_999) + (paid ? 0 : 2000)}`,
    billing: paid ? "paid" : "free",
    charged: paid ? CREDITS : undefined,
    input_tokens: random.around(820, 0.2),
    tags: { lang },
  };
}

function refunded(call: TurnDetails): TurnDetails {
  return call.billing === "paid" ? { ...call, billing: "refunded", charged: undefined } : call;
}

function rewrite(random: Random, call: TurnDetails, need: Need, cap: number): Simulated {
  const output_tokens = Math.min(need.thinking + need.reply, cap);
  return turn(random, {
    ...call,
    max_output_tokens: cap,
    output_tokens,
    reasoning_tokens: Math.min(need.thinking, cap),
    stop_reason: output_tokens === cap ? "length" : "stop",
    duration_ms: random.between(500, 950) + 2 * output_tokens,
  });
}

/** Blank replies are refunded. Half replies pass for successes. */
function beforeFix(random: Random, call: TurnDetails, need: Need): Simulated {
  return rewrite(random, need.thinking >= OLD_CAP ? refunded(call) : call, need, OLD_CAP);
}

/** One retry when cut, one charge for both calls, and a refund if both are cut. */
function* afterFix(random: Random, call: TurnDetails, need: Need): Generator<Simulated> {
  const tokens = need.thinking + need.reply;
  const billed = { ...(tokens >= HIGHEST_CAP ? refunded(call) : call), version: FIXED_VERSION };
  yield rewrite(random, billed, need, NEW_CAP);
  if (tokens >= NEW_CAP) yield rewrite(random, { ...billed, ts: call.ts + 17 * SECOND, attempt: 2 }, need, HIGHEST_CAP);
}

/** The other model sometimes thinks at length and then says nothing, far below its cap. */
function onTrialModel(random: Random, call: TurnDetails, need: Need): Simulated {
  return rewrite(random, { ...(need.reply === 0 ? refunded(call) : call), ...TRIAL }, need, HIGHEST_CAP);
}

function* startups(ts: number, env: string, version: string, model: object, cap: number): Generator<Simulated> {
  for (const instance of INSTANCES) {
    yield { type: "startup", ts, env, service: SERVICE, instance, version, ...model, max_output_tokens: cap };
  }
}

function* trafficOf(random: Random, { from, to: now }: Span, env: string): Generator<Simulated> {
  yield* startups(from, env, OLD_VERSION, THINKER, OLD_CAP);
  for (const ts of arrivals(random, { from, to: now }, ACTIONS_PER_DAY, env === FIXED_ENV ? 13 : 9)) {
    const lang = ts > now - LAUNCHED_AGO && random.chance(0.25) ? "zh" : random.pick(["en", "en", "en", "ko", "ru"]);
    const call = action(random, ts, env, lang);
    if (env === FIXED_ENV && ts >= now - FIXED_AGO) {
      yield* afterFix(random, call, needOf(random, lang));
    } else if (env === BROKEN_ENV && ts >= now - TRIAL_BEGAN_AGO && random.chance(0.12)) {
      const silent = { thinking: random.around(6200, 0.15, 12_000), reply: 0 };
      yield onTrialModel(random, call, random.chance(0.15) ? silent : needOf(random, "en"));
    } else {
      yield beforeFix(random, call, needOf(random, lang));
    }
  }
}

/** Thinking and reply share a cap of 1,500, which Chinese prompts outgrow. One env has been fixed and one has not. */
export function* sharedCap(random: Random, span: Span): Generator<Simulated> {
  const now = span.to;
  yield marker(now - LAUNCHED_AGO, "Launch in Chinese", { service: SERVICE });
  yield marker(now - FIXED_AGO, "Fix: cap 8,000, one retry at 16,000", { service: SERVICE, env: FIXED_ENV });
  yield* startups(now - FIXED_AGO, FIXED_ENV, FIXED_VERSION, THINKER, NEW_CAP);
  yield* startups(now - TRIAL_BEGAN_AGO, BROKEN_ENV, OLD_VERSION, TRIAL, HIGHEST_CAP);
  yield* trafficOf(random, span, FIXED_ENV);
  yield* trafficOf(random, span, BROKEN_ENV);

  // Whatever the hour, each fault shows in the last minutes.
  for (const minutes of [1, 2, 4]) {
    const paidCall = (seconds: number): TurnDetails =>
      action(random, now - minutes * MINUTE + seconds * SECOND, BROKEN_ENV, "zh", true);
    yield beforeFix(random, paidCall(5), { thinking: 1900, reply: 340 });
    yield beforeFix(random, paidCall(20), { thinking: 1490 - minutes, reply: 340 });
    yield onTrialModel(random, paidCall(35), { thinking: 6572 - 310 * (minutes - 1), reply: 0 });
  }
}
