import { commonMix, effectiveSize, type Method, type Mix, mapPair, type Pair, sumOf, unzip } from "./gap";
import { type Interval, type Proportion, rateInterval, subtractIntervals } from "./proportions";

const size = ({ whole }: Proportion): number => whole;

export function addProportions(all: readonly Proportion[]): Proportion {
  return { part: sumOf(all, ({ part }) => part), whole: sumOf(all, size) };
}

/**
 * Whether `b` has more of the faults than its share in each group. This is Mantel and Haenszel's test, by the likelihood
 * ratio: their chi-squared takes three faults in a small canary for far more than they are.
 */
export function testRates(pairs: readonly Pair<Proportion>[]): number {
  let [expected, variance] = [0, 0];
  for (const { a, b } of pairs) {
    const [faults, turns] = [a.part + b.part, a.whole + b.whole];
    expected += (faults * b.whole) / turns;
    variance += (a.whole * b.whole * faults * (turns - faults)) / turns ** 3;
  }
  if (variance === 0) return 0;
  const { a, b } = mapPair(unzip(pairs), addProportions);
  const excess = b.part - expected;
  const cells = [
    { seen: b.part, due: b.part - excess },
    { seen: b.whole - b.part, due: b.whole - b.part + excess },
    { seen: a.part, due: a.part + excess },
    { seen: a.whole - a.part, due: a.whole - a.part - excess },
  ];
  const deviance = 2 * sumOf(cells, ({ seen, due }) => (seen === 0 ? 0 : seen * Math.log(seen / due)));
  const varianceAsOneGroup = 1 / sumOf(cells, ({ due }) => 1 / due);
  return Math.sign(excess) * Math.sqrt((Math.max(0, deviance) * varianceAsOneGroup) / variance);
}

function mixedRate(mix: Mix<Proportion>): Interval {
  const whole = effectiveSize(mix, size);
  const rate = sumOf(mix, ({ sample, weight }) => (weight * sample.part) / sample.whole);
  return rateInterval({ part: Math.min(1, rate) * whole, whole }) as Interval;
}

/** A share of turns. */
export const RATE: Method<Proportion> = {
  size,
  estimate: (samples) => rateInterval(addProportions(samples)) as Interval,
  gap(pairs) {
    const { a, b } = mapPair(commonMix(pairs, size), mixedRate);
    return { a: a.value, b: b.value, change: subtractIntervals(a, b), z: testRates(pairs) };
  },
};
