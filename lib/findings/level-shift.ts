import type { Stretch } from "./history";
import { sum } from "./rates";

/** Standard errors from which a shift is clear. It is high because the clearest of many stretches is tested. */
const CLEAR_ERRORS = 5;

/** With fewer buckets than this, their scatter says little about a turn's. */
const FEWEST_BUCKETS = 4;

/** A ratio over time, such as dollars per turn. Each figure is by bucket. */
export interface Level {
  part: readonly number[];
  whole: readonly number[];
  turns: readonly number[];
}

export interface ShiftRule {
  /** Above 1 for a rise, below for a fall. */
  factor: number;
  /** The fewest turns on either side. */
  least: number;
  /** How much one turn is taken to stray from the level, as a share of it, until the buckets show more. */
  scatter: number;
}

export interface Shift extends Stretch {
  before: number;
  during: number;
  /** The bucket by which enough turns had been back near the old level. */
  endedBy: number | null;
}

/** Turns come in sessions that are alike, so how far the buckets stray tells more than the number of turns does. */
function scatterAround({ part, whole, turns }: Level, shift: Shift, assumed: number): number {
  const after = sum(part, shift.last + 1) / sum(whole, shift.last + 1);
  const squares = turns.flatMap((count, at) => {
    const level = at < shift.first ? shift.before : at <= shift.last ? shift.during : after;
    const strayed = ((part[at] ?? 0) / (whole[at] ?? 0) - level) / Math.max(level, shift.before);
    // The first bucket of the shift is partly of either level.
    return whole[at] && at !== shift.first ? count * strayed ** 2 : [];
  });
  return squares.length < FEWEST_BUCKETS
    ? assumed
    : Math.max(assumed / 2, Math.sqrt(sum(squares) / (squares.length - 2)));
}

/** The stretch that departs most clearly from all that came before it, if it reaches bucket `first` and `factor`. */
export function levelShift(level: Level, { factor, least, scatter }: ShiftRule, first: number): Shift | undefined {
  const { part, whole, turns } = level;
  const sign = Math.sign(factor - 1);
  const past = { part: 0, whole: 0, turns: 0 };
  let best: Shift | undefined;
  let clearest = 0;
  for (let start = 0; start < part.length; start++) {
    const before = past.part / past.whole;
    const opening = (part[start] ?? 0) / (whole[start] ?? 0) / before;
    const halfway = (1 + factor) / 2;
    const stretch = { part: 0, whole: 0, turns: 0 };
    for (
      let end = start;
      past.turns >= least && before > 0 && sign * (opening - halfway) >= 0 && end < part.length;
      end++
    ) {
      stretch.part += part[end] ?? 0;
      stretch.whole += whole[end] ?? 0;
      stretch.turns += turns[end] ?? 0;
      const during = stretch.part / stretch.whole;
      // A few dear turns can multiply a mean, so a rise counts by its logarithm.
      const change = sign > 0 ? Math.log(during / before) : 1 - during / before;
      const clarity = change / Math.sqrt(1 / past.turns + 1 / stretch.turns);
      if (stretch.turns < least || !(clarity > clearest)) continue;
      [best, clearest] = [{ first: start, last: end, before, during, endedBy: null }, clarity];
    }
    past.part += part[start] ?? 0;
    past.whole += whole[start] ?? 0;
    past.turns += turns[start] ?? 0;
  }
  if (!best || sign * (best.during / best.before - factor) < -1e-9) return undefined;
  if (clearest < CLEAR_ERRORS * scatterAround(level, best, scatter)) return undefined;

  const ratio = (from: number, to: number): number => sum(part, from, to) / sum(whole, from, to);
  const [after, end] = [best.last + 1, part.length - 1];
  const enough = turns.findIndex((_, bucket) => sum(turns, after, bucket) >= least);
  const back = enough >= 0 && sign * (ratio(after, end) - (best.before + best.during) / 2) < 0;
  const shift = back ? { ...best, endedBy: enough } : { ...best, last: end, during: ratio(best.first, end) };
  return sum(turns, Math.max(first, shift.first), shift.last) > 0 ? shift : undefined;
}
