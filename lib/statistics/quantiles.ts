import { commonMix, effectiveSize, type Method, type Mix, mapPair, ownMix, type Pair, sumOf } from "./gap";
import { type Interval, type Proportion, subtractIntervals, Z } from "./proportions";
import { RATE } from "./rates";

/** How many turns had each value. */
export type Counts = readonly { value: number; turns: number }[];

const size = (counts: Counts): number => sumOf(counts, ({ turns }) => turns);

/** Weights add up to a hair under a share that they meet exactly. */
const ROUNDING = 1e-12;

function quantileIn(mix: Mix<Counts>, share: number, blur: number): Interval {
  const ascending = mix
    .flatMap(({ sample, weight }) => {
      const each = weight / size(sample);
      return sample.map(({ value, turns }) => ({ value, weight: turns * each }));
    })
    .sort((first, second) => first.value - second.value);
  const valueAt = (rank: number): number => {
    let below = 0;
    for (const { value, weight } of ascending) {
      below += weight;
      if (below >= rank - ROUNDING) return value;
    }
    return ascending.at(-1)?.value ?? 0;
  };
  const reach = Z * Math.sqrt((share * (1 - share)) / effectiveSize(mix, size));
  return { value: valueAt(share), low: valueAt(share - reach) * (1 - blur), high: valueAt(share + reach) * (1 + blur) };
}

interface QuantileOptions {
  /** How far, as a share of itself, a value may be from the truth. */
  blur?: number;
  /** The least share of turns that must have crossed over. Between two distant values, a handful can tip a quantile. */
  leastMoved?: number;
}

/** The least value that `share` of the turns do not exceed. */
export function quantile(share: number, { blur = 0, leastMoved = 0 }: QuantileOptions = {}): Method<Counts> {
  /** Each side's turns above the point midway between the two quantiles, which makes the test one of rates. */
  function countAbove(pair: Pair<Counts>): Pair<Proportion> {
    const { a, b } = mapPair(pair, (sample) => quantileIn([{ sample, weight: 1 }], share, 0).value);
    const midway = Math.sqrt(a * b);
    return mapPair(pair, (counts) => ({
      part: size(counts.filter(({ value }) => value > midway)),
      whole: size(counts),
    }));
  }
  return {
    size,
    estimate: (samples) => quantileIn(ownMix(samples, size), share, blur),
    gap(pairs) {
      const { a, b } = mapPair(commonMix(pairs, size), (mix) => quantileIn(mix, share, blur));
      const above = RATE.gap(pairs.map(countAbove));
      const z = Math.abs(above.change.value) < leastMoved ? 0 : above.z;
      return { a: a.value, b: b.value, change: subtractIntervals(a, b), z };
    },
  };
}
