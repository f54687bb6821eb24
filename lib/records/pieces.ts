import { DAY, HOUR, NO_END, type Span } from "@/lib/time/units";
import { judge } from "./build-turn";
import { MOST_TAGS } from "./tags";
import type { Turn } from "./types";
import { LARGEST_COUNT } from "./values";

/** How a line relates to a call that may be written as several. With nothing set, a later line corrects an earlier one. */
export interface Piece {
  /** Tells this line from the call's other lines: a line's or a span's own id. */
  key?: string;
  /** The key of the span around this one, which may be the same call seen by a second instrumentation. */
  within?: string;
  /** Each line brings more text and tool calls, and its counts so far. */
  adds?: boolean;
  /** Later lines only repeat the first. */
  repeats?: boolean;
  /** Its other lines may be dated any time from this on, as when a fork replays its parent. */
  since?: number;
}

export interface TurnPiece {
  turn: Turn;
  piece: Piece;
}

/** When the call's other lines can be dated. A short reach spares each export a search of the whole day. */
export function reachOf({ turn, piece }: TurnPiece): Span {
  const reach = turn.trace_id === undefined || piece.repeats ? DAY : HOUR;
  const from = turn.ts - reach;
  return piece.since === undefined
    ? { from, to: turn.ts + reach + 1 }
    : { from: Math.min(from, piece.since), to: NO_END };
}

interface Call {
  turn: Turn;
  /** Each merged line's key, with the key that it is within, or "". */
  lines: Map<string, string>;
}

const ADDED = ["text_length", "tool_calls"] as const;
const GROWING = [
  "input_tokens",
  "output_tokens",
  "cache_read_tokens",
  "cache_write_tokens",
  "cache_write_1h_tokens",
  "context_tokens",
  "reasoning_tokens",
] as const;

function combine(stronger: Turn, weaker: Turn): Turn {
  const turn: Turn = { ...weaker };
  for (const key in stronger) {
    const value = stronger[key as keyof Turn];
    if (value !== undefined) (turn as unknown as Record<string, unknown>)[key] = value;
  }
  turn.attempt = Math.max(stronger.attempt, weaker.attempt);
  if (weaker.billing === "refunded") turn.billing = "refunded";
  if (weaker.tags?.length) turn.tags = [...new Map([...weaker.tags, ...(stronger.tags ?? [])])].slice(0, MOST_TAGS);
  return turn;
}

function absorb(call: Call, { turn: line, piece }: TurnPiece, isNew: boolean, isOuter: boolean): void {
  const { turn: known } = call;
  const turn = piece.adds || piece.repeats || isOuter ? combine(known, line) : combine(line, known);
  if (piece.adds) {
    for (const field of GROWING) if ((line[field] ?? 0) > (known[field] ?? 0)) turn[field] = line[field];
    for (const field of isNew ? ADDED : []) {
      if (line[field] !== undefined) turn[field] = Math.min((known[field] ?? 0) + line[field], LARGEST_COUNT);
    }
  }
  turn.id = known.id;
  turn.ts = known.ts;
  call.turn = judge(turn);
}

function sameUsage(a: Turn, b: Turn): boolean {
  return a.output_tokens !== undefined && a.output_tokens === b.output_tokens;
}

/** Where one of two nested spans has no counts, nothing tells them apart, unless only one of them failed. */
function nothingDiffers(a: Turn, b: Turn): boolean {
  const unknown = a.output_tokens === undefined || b.output_tokens === undefined;
  return unknown && (a.error === undefined) === (b.error === undefined);
}

/** Lists of calls under names that hold within one service. */
class Index {
  readonly #calls = new Map<string, Call[]>();

  get({ service }: Turn, name: string): Call[] {
    return this.#calls.get(`${service}\0${name}`.toWellFormed()) ?? [];
  }

  add(call: Call, name: string): void {
    const key = `${call.turn.service}\0${name}`.toWellFormed();
    const calls = this.#calls.get(key);
    if (!calls) this.#calls.set(key, [call]);
    else if (calls.at(-1) !== call) calls.push(call);
  }
}

class Calls {
  readonly changed = new Set<Call>();
  readonly #byId = new Index();
  readonly #byLine = new Index();
  readonly #within = new Index();

  open(turn: Turn): Call {
    const call: Call = { turn, lines: new Map() };
    this.#byId.add(call, turn.id);
    for (const [key, within] of turn.pieces ? JSON.parse(turn.pieces) : [])
      this.#note(call, key || turn.id, within, turn);
    return call;
  }

  take(line: TurnPiece): void {
    const { turn, piece } = line;
    const key = (piece.key ?? turn.id).toWellFormed();
    const inner = piece.key === undefined ? [] : this.#within.get(turn, `${turn.trace_id}\0${key}`);
    let call = this.#sameCall(line, key, inner);
    // A span that only sums up the calls inside it is none itself.
    const sum = inner.reduce((total, each) => total + (each.turn.output_tokens ?? 0), 0);
    if (!call && inner.length > 0 && sum === turn.output_tokens) return;
    if (call) absorb(call, line, !call.lines.has(key), inner.includes(call));
    call ??= this.open(turn);
    if (!call.lines.has(key)) this.#note(call, key, piece.within ?? "", turn);
    this.changed.add(call);
  }

  #sameCall(line: TurnPiece, key: string, inner: Call[]): Call | undefined {
    const { turn, piece } = line;
    const { from, to } = reachOf(line);
    const same = this.#byId.get(turn, turn.id).find((call) => from <= call.turn.ts && call.turn.ts < to);
    if (same || turn.trace_id === undefined) return same;
    const fits = (call: Call): boolean => sameUsage(call.turn, turn) || nothingDiffers(call.turn, turn);
    const [resent] = this.#byLine.get(turn, `${turn.trace_id}\0${key}`);
    if (resent) return resent;
    const wrapped = inner.find((call) => sameUsage(call.turn, turn)) ?? inner.findLast(fits);
    if (wrapped || piece.within === undefined) return wrapped;
    // Spans side by side are separate calls, so the span around them can stand for only one.
    const around = `${turn.trace_id}\0${piece.within}`;
    const siblings = piece.key === undefined ? [] : this.#within.get(turn, around);
    return this.#byLine.get(turn, around).find((call) => fits(call) && !siblings.includes(call));
  }

  #note(call: Call, key: string, within: string, { trace_id }: Turn): void {
    call.lines.set(key, within);
    if (trace_id === undefined) return;
    this.#byLine.add(call, `${trace_id}\0${key}`);
    if (within !== "") this.#within.add(call, `${trace_id}\0${within}`);
  }
}

/** Merges lines, each once, into the calls that they tell of. Gives the turns to write, which keep their first id and time. */
export function mergePieces(stored: readonly Turn[], lines: readonly TurnPiece[]): Turn[] {
  const calls = new Calls();
  for (const turn of stored) calls.open(turn);
  for (const line of lines) calls.take(line);
  return Array.from(calls.changed, ({ turn, lines }) => {
    turn.pieces = JSON.stringify(Array.from(lines, ([key, within]) => [key === turn.id ? "" : key, within]));
    return turn;
  });
}
