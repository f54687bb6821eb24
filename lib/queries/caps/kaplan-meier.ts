/** A reply that is cut shows only that it needed more. Kaplan–Meier hands its weight on to the like replies that got further. */

/** Fewer replies than this cannot stand for more cut ones than themselves. */
const FEWEST_LONGER = 5;

/** The like replies of one length. */
export interface Tally {
  length: number;
  finished: number;
  /** Cut there by a limit that no cap lifts. */
  stuck: number;
  /** Cut there by a cap, and how many of those the question is about. */
  capped: number;
  asked: number;
}

/** What would become of the replies that were cut at one length, under a higher cap. */
export interface Outlook {
  length: number;
  asked: number;
  /** The share that would be cut again. */
  cut: number;
  /** The part of `cut` that only outlasts all that was seen, and might fit. */
  unseen: number;
  /** How long they would be, on average. */
  tokens: number;
  /** Times cut × (1 − cut), what these add to the variance of the estimate, by Greenwood's formula. */
  spread: number;
}

/** For each length below `cap` at which replies were capped. `tallies` ascend by length. */
export function outlooksUnder(tallies: readonly Tally[], cap: number): Outlook[] {
  const all = tallies.reduce((turns, { finished, stuck, capped }) => turns + finished + stuck + capped, 0);
  // Each reply that is left stands for `weight` of the like ones, and for `extra` of the cut ones that are asked about.
  let [left, weight, extra, isSeen] = [all, 1, 0, true];
  const sums = { finished: 0, ended: 0, tokens: 0 };
  const steps: (Pick<Outlook, "length" | "asked" | "spread"> & { before: typeof sums })[] = [];

  for (const { length, finished, stuck, capped, asked } of tallies) {
    if (length > cap) break;
    if (isSeen) {
      sums.finished += weight * finished;
      sums.ended += weight * (finished + stuck);
      sums.tokens += weight * (finished + stuck) * length;
    }
    left -= finished + stuck + capped;
    if (capped === 0 || length === cap) continue;
    isSeen &&= left >= Math.min(capped, FEWEST_LONGER);
    let spread = 0;
    if (isSeen) {
      const next = extra + (asked + capped * extra) / left;
      spread = left * next ** 2 - (left + capped) * extra ** 2;
      [weight, extra] = [(weight * (left + capped)) / left, next];
    }
    steps.push({ length, asked, spread, before: { ...sums } });
  }

  // From the weights, as a difference of sums would leave a trace where nothing is left.
  const atCap = tallies.find(({ length }) => length === cap)?.capped ?? 0;
  const runningOn = isSeen ? weight * (left + atCap) : all - sums.ended;
  return steps.map(({ before, ...step }) => {
    const ended = sums.ended - before.ended;
    const beyond = ended + runningOn;
    return {
      ...step,
      cut: Math.max(0, 1 - (sums.finished - before.finished) / beyond),
      unseen: isSeen ? 0 : runningOn / beyond,
      tokens: (sums.tokens - before.tokens + runningOn * cap) / beyond,
    };
  });
}
