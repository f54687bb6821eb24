import type { Random } from "@/lib/demo/random";
import type { Simulated } from "@/lib/demo/simulated";
import { SECOND, type Span } from "@/lib/time/units";

export type Fields = Record<string, unknown>;

/** The records of one service over a span. The caller names the service. */
export type Scenario = (random: Random, span: Span) => Simulated[];

export const CAP = 2000;
export const WINDOW = 128_000;

export const CUT = { stop_reason: "length", output_tokens: CAP };
export const STARVED = { ...CUT, reasoning_tokens: CAP, text_length: 0 };
export const EMPTY = { output_tokens: 200, text_length: 0 };
export const SUSPECT = { output_tokens: CAP };
export const CUT_SHORT = { stop_reason: "length", output_tokens: 1024 };
export const BLANK = { text_length: 0, output_tokens: 0 };
export const ERROR = { stop_reason: "error", error: "503 overloaded", output_tokens: 0 };
export const REFUSED = { ...BLANK, stop_reason: "refusal" };
export const TOOL_CALL = { stop_reason: "tool_calls", tool_calls: 1, text_length: 0 };

export function healthy(random: Random, ts: number, fields: Fields = {}): Simulated {
  const output_tokens = random.around(300, 0.6, 1000);
  return {
    id: random.id("call"),
    ts,
    route: "reply",
    model: "gpt-4o",
    user: `u-${random.between(1, 500)}`,
    stop_reason: "stop",
    input_tokens: random.around(3000, 0.4),
    output_tokens,
    text_length: 4 * output_tokens,
    max_output_tokens: CAP,
    context_window: WINDOW,
    ...fields,
  };
}

/** `count` evenly spaced times in a span, each with how far through it is. */
export function spread({ from, to }: Span, count: number): [ts: number, progress: number][] {
  return Array.from({ length: count }, (_, index) => [Math.floor(from + ((to - from) * index) / count), index / count]);
}

/** Healthy turns, but for the fields that `vary` gives. */
export function turns(
  random: Random,
  span: Span,
  count: number,
  vary: (progress: number) => Fields | false = () => false,
): Simulated[] {
  return spread(span, count).map(([ts, progress]) => healthy(random, ts, vary(progress) || {}));
}

/** Follows each turn that `isBad` with further attempts, which have these fields. */
export function retried(
  random: Random,
  all: readonly Simulated[],
  isBad: (turn: Simulated) => unknown,
  attempts: readonly Fields[],
): Simulated[] {
  return all.flatMap((turn) => {
    if (!isBad(turn)) return turn;
    const shared = { request_id: turn.id, user: turn.user };
    const later = attempts.map((fields, index) =>
      healthy(random, turn.ts + index + 1, { ...shared, attempt: index + 2, ...fields }),
    );
    return [{ ...turn, ...shared }, ...later];
  });
}

/** True for one turn in `step` of `count` that are evenly spread. */
export function oneIn(step: number, count: number, progress: number): boolean {
  return Math.round(progress * count) % step === 0;
}

/** One session, a call every ten seconds. */
export function session(random: Random, start: number, calls: readonly Fields[]): Simulated[] {
  const shared = { session: random.id("ses"), user: `u-${random.between(1, 500)}` };
  return calls.map((fields, call) => healthy(random, start + call * 10 * SECOND, { ...shared, ...fields }));
}

export function times<Item>(count: number, make: (index: number) => Item): Item[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

/** Sessions of six calls whose context grows and is served from the cache, but for the fields that `vary` gives. */
export function conversations(
  random: Random,
  span: Span,
  count: number,
  vary: (progress: number, call: number) => Fields | false = () => false,
): Simulated[] {
  return spread({ ...span, to: span.to - 100 * SECOND }, count).flatMap(([start, progress]) => {
    const [opening, step] = [random.between(4000, 6000), random.between(400, 900)];
    const calls = times(6, (call) => ({
      input_tokens: opening + call * step,
      request_bytes: 4 * (opening + call * step),
      cache_read_tokens: call === 0 ? 0 : opening + (call - 1) * step,
      ...vary(progress, call),
    }));
    return session(random, start, calls);
  });
}

export function startup({ from }: Span, fields: Fields): Simulated {
  return { type: "startup", ts: from - SECOND, ...fields };
}

export function compaction({ ts, session }: Simulated, tokens_before: number, tokens_after: number): Simulated {
  return { type: "compaction", ts: ts + SECOND, session, route: "reply", model: "gpt-4o", tokens_before, tokens_after };
}
