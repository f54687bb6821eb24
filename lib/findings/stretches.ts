import type { FaultSeries, Rule, Stretch } from "./history";
import { CLEAR, sum, surprise } from "./rates";

/** The rate that a stretch had to pass, and the place's rate before it. That is null if nothing came before. */
export interface Bar {
  limit: number;
  past: number | null;
}

export function rateIn({ first, last }: Stretch, { bad, total }: FaultSeries): number {
  return sum(bad, first, last) / sum(total, first, last);
}

/** How strongly the counts say that the rate is over `limit`. */
export function excess(bad: number, total: number, limit: number, least: number): number {
  const of = Math.max(bad, total);
  return bad >= least && bad > of * limit ? surprise(bad, of, limit) : 0;
}

/** The bar at each bucket. A burst is left out of the past, or it would excuse what follows it. */
export function findBars({ bad, total }: FaultSeries, { limit, least, rise }: Rule): Bar[] {
  let [badBefore, before] = [0, 0];
  return bad.map((count, bucket) => {
    // Three more than were seen, so that a short past with none does not pass for a perfect one.
    const risen = rise ? Math.max(rise.floor, (rise.factor * (badBefore + 3)) / before) : limit;
    const bar = { limit: Math.min(limit, risen), past: before > 0 ? badBefore / before : null };
    if (excess(count, total[bucket] ?? 0, bar.limit, least) < CLEAR) {
      badBefore += count;
      before += total[bucket] ?? 0;
    }
    return bar;
  });
}

function runningSums(values: readonly number[]): number[] {
  let total = 0;
  return [0, ...values.map((value) => (total += value))];
}

/** The stretches in which the rate is clearly too high: the clearest of all, then the same on either side of it. */
export function findClearStretches({ bad, total }: FaultSeries, bars: readonly Bar[], least: number): Stretch[] {
  const [bads, totals] = [runningSums(bad), runningSums(total)];
  const limitAt = (bucket: number): number => bars[bucket]?.limit ?? 1;

  function among(buckets: readonly number[]): Stretch[] {
    let best = undefined as Stretch | undefined;
    let highest = CLEAR;
    for (const [index, first] of buckets.entries()) {
      // No stretch that ends between two buckets scores more than the bad turns up to the later among the turns up to the earlier.
      const search = (low: number, high: number): void => {
        const [earlier = first, last = first] = [buckets[low], buckets[high]];
        const count = (bads[last + 1] ?? 0) - (bads[first] ?? 0);
        const score = excess(count, (totals[earlier + 1] ?? 0) - (totals[first] ?? 0), limitAt(first), least);
        if (score <= highest) return;
        if (low === high) [best, highest] = [{ first, last }, score];
        else {
          search(low, (low + high) >> 1);
          search(((low + high) >> 1) + 1, high);
        }
      };
      search(index, buckets.length - 1);
    }
    if (!best) return [];
    const { first, last } = best;
    return [...among(buckets.filter((at) => at < first)), best, ...among(buckets.filter((at) => at > last))];
  }
  return among(bad.flatMap((count, bucket) => (count > (total[bucket] ?? 0) * limitAt(bucket) ? bucket : [])));
}
