import { DAY } from "@/lib/time/units";
import type { Piece } from "./pieces";
import type { Turn } from "./types";

/** How long Claude Code keeps an idle session by default, and so how far apart two copies of its lines can be dated. */
export const RESUMABLE_FOR = 30 * DAY;

/** Amounts that do not overlap, but for `reasoning`, which is a part of `output`, and `write1h`, of `write`. */
export const PARTS = ["fresh", "read", "write", "write1h", "output", "reasoning", "searches"] as const;

/** Parts that every release of an agent reports, and so can be compared between any two lines. */
export const MAIN_PARTS = ["fresh", "read", "write", "output"] as const;

export type Amounts = Record<(typeof PARTS)[number], number>;

export interface ModelTotals extends Amounts {
  /** Absent where the agent does not say which model it ran. */
  model?: string;
  usd?: number;
  window?: number;
}

/** What an agent reports at the end of a run. Its totals may go on from those of an earlier run. */
export interface Run {
  id: string;
  models: ModelTotals[];
  /** What this run's main conversation used, without sub-agents. */
  own: Amounts;
}

/** Marks a line of a session whose agent may report totals too. `run` is set on the line that does. */
export interface SessionPiece extends Piece {
  run: Run | null;
}

export interface SessionLine {
  turn: Turn;
  run: Run | null;
}

export function isSessionPiece(piece: Piece | undefined): piece is SessionPiece {
  return piece !== undefined && "run" in piece;
}

type Counted = Partial<
  Pick<
    Turn,
    | "input_tokens"
    | "cache_read_tokens"
    | "cache_write_tokens"
    | "cache_write_1h_tokens"
    | "output_tokens"
    | "reasoning_tokens"
    | "extra_usage"
  >
>;

export function toAmounts(counts: Counted): Amounts {
  const { input_tokens: input = 0, cache_read_tokens: read = 0, cache_write_tokens: write = 0 } = counts;
  return {
    fresh: Math.max(input - read - write, 0),
    read,
    write,
    write1h: counts.cache_write_1h_tokens ?? 0,
    output: counts.output_tokens ?? 0,
    reasoning: counts.reasoning_tokens ?? 0,
    searches: counts.extra_usage?.web_searches ?? 0,
  };
}

export function toCounts({ fresh, read, write, write1h, output, reasoning, searches }: Amounts): Counted {
  return {
    input_tokens: fresh + read + write,
    cache_read_tokens: read,
    cache_write_tokens: write,
    cache_write_1h_tokens: Math.min(write1h, write) || undefined,
    output_tokens: output,
    reasoning_tokens: Math.min(reasoning, output) || undefined,
    extra_usage: searches > 0 ? { web_searches: searches } : undefined,
  };
}

export function mapParts(amount: (part: keyof Amounts) => number): Amounts {
  return Object.fromEntries(PARTS.map((part) => [part, amount(part)])) as Amounts;
}

export function addUp(all: readonly Amounts[]): Amounts {
  return mapParts((part) => all.reduce((sum, amounts) => sum + amounts[part], 0));
}

export function subtract(whole: Amounts, taken: Amounts | undefined): Amounts {
  return mapParts((part) => Math.max(whole[part] - (taken?.[part] ?? 0), 0));
}

export function covers(whole: Amounts, within: Amounts): boolean {
  return MAIN_PARTS.every((part) => whole[part] >= within[part]);
}

export function promptTokens({ fresh, read, write }: Amounts): number {
  return fresh + read + write;
}
