import { DAY, HOUR, NO_END, type Span } from "@/lib/time/units";
import { judge } from "./build-turn";
import { combine } from "./combine";
import { type Line, type PackedLine, readPackedLines, type SpanFacts } from "./spans/lines";
import { mergeSpans, rowKey } from "./spans/merge";
import { addTo } from "./spans/trace";
import type { Turn } from "./types";
import { LARGEST_COUNT } from "./values";

/** How a line relates to a call that may be written as several. With nothing set, a later line corrects an earlier one. */
export interface Piece {
  /** Tells this line from the call's other lines: a line's or a span's own id. */
  key?: string;
  /** The key of the span around this one. With it, even a line that has no id can be merged. */
  within?: string;
  /** Set for spans and log events, which merge by their place in the trace as well as by id. */
  span?: SpanFacts;
  /** Each line brings more text and tool calls, and its counts so far. */
  adds?: boolean;
  /** Later lines only repeat the first. */
  repeats?: boolean;
  /** It is no copy that a resumed session made, so its session stands. */
  original?: boolean;
  /** Its other lines may be dated any time from this on, as when a fork replays its parent. */
  since?: number;
  /** Its other lines have its very time. */
  sameTime?: boolean;
}

export interface TurnPiece {
  turn: Turn;
  piece: Piece;
}

/** When the call's other lines can be dated. A span's short reach spares each export a search of the whole day. */
export function reachOf({ turn, piece }: TurnPiece): Span {
  if (piece.sameTime) return { from: turn.ts, to: turn.ts + 1 };
  const isTraced = piece.span !== undefined && turn.trace_id !== undefined;
  const from = turn.ts - (isTraced ? HOUR : DAY);
  if (piece.since !== undefined) return { from: Math.min(from, piece.since), to: NO_END };
  return { from, to: turn.ts + (isTraced ? HOUR + (turn.duration_ms ?? 0) : DAY) + 1 };
}

interface Call {
  turn: Turn;
  lines: Map<string, PackedLine>;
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

function absorb(call: Call, { turn: line, piece }: TurnPiece, isNew: boolean): void {
  const { turn: known } = call;
  const turn = piece.adds || piece.repeats ? combine(known, line) : combine(line, known);
  if (piece.adds) {
    for (const field of GROWING) if ((line[field] ?? 0) > (known[field] ?? 0)) turn[field] = line[field];
    // A resumed session copies the lines of the one before under new keys.
    for (const field of isNew && line.session === known.session ? ADDED : []) {
      if (line[field] !== undefined) turn[field] = Math.min((known[field] ?? 0) + line[field], LARGEST_COUNT);
    }
  }
  if (piece.original) turn.session = line.session;
  turn.id = known.id;
  turn.ts = known.ts;
  call.turn = judge(turn);
}

/** Merges lines that share an id, each once. Gives the turns that changed. */
function mergeById(stored: readonly Turn[], lines: readonly TurnPiece[]): Turn[] {
  const calls = new Map<string, Call[]>();
  const nameCall = ({ service, id }: Turn): string => `${service}\0${id}`.toWellFormed();
  const open = (turn: Turn): Call => {
    const call = { turn, lines: new Map(readPackedLines(turn).map((line) => [line[0] || turn.id, line])) };
    addTo(calls, nameCall(turn), call);
    return call;
  };
  for (const turn of stored) open(turn);
  const changed = new Set<Call>();
  for (const line of lines) {
    const { turn, piece } = line;
    const key = (piece.key ?? turn.id).toWellFormed();
    const { from, to } = reachOf(line);
    const known = calls.get(nameCall(turn))?.find((call) => from <= call.turn.ts && call.turn.ts < to);
    if (known) absorb(known, line, !known.lines.has(key));
    const call = known ?? open(turn);
    if (!call.lines.has(key)) call.lines.set(key, [key === turn.id ? "" : key, ""]);
    changed.add(call);
  }
  return Array.from(changed, ({ turn, lines }) => Object.assign(turn, { pieces: JSON.stringify([...lines.values()]) }));
}

/** Merges lines into the calls that they tell of. Gives the rows to write, of which a later replaces an earlier. */
export function mergePieces(stored: readonly Turn[], lines: readonly TurnPiece[]): Turn[] {
  const spans = lines.flatMap(({ turn, piece: { span, key = turn.id } }): Line[] =>
    span ? [{ ...span, turn, key: key.toWellFormed() }] : [],
  );
  const others = lines.filter(({ piece }) => !piece.span);
  const changed = others.length === 0 ? [] : mergeById(stored, others);
  if (spans.length === 0) return changed;
  const current = new Map([...stored, ...changed].map((turn) => [rowKey(turn), turn]));
  return changed.concat(mergeSpans([...current.values()], spans));
}
