import { commonMix, type Method, type Mix, mapPair, ownMix, sumOf } from "./gap";
import { type Interval, type Proportion, subtractIntervals, Z } from "./proportions";
import { addProportions } from "./rates";

/**
 * One sum over another, such as dollars over turns. The turns are dealt at random into lots, and how the lots differ
 * shows how much the whole would differ by chance.
 */
export interface Ratio {
  turns: number;
  /** A session stays in one lot, since its turns are alike: one long session is one piece of luck, not hundreds. */
  bySession: readonly Proportion[];
  byTurn: readonly Proportion[];
}

/** Fewer lots than this show no spread, as when an app gives all its turns one session. */
const FEWEST_LOTS = 5;

interface Spread {
  value: number;
  variance: number;
  /** Degrees of freedom: how well the variance itself is known. */
  freedom: number;
}

const filled = (lots: readonly Proportion[]): Proportion[] => lots.filter(({ part, whole }) => part + whole > 0);
const divisor = ({ byTurn }: Ratio): number => addProportions(byTurn).whole;

function measureSpread({ bySession, byTurn }: Ratio): Spread {
  const sessions = filled(bySession);
  const lots = sessions.length >= FEWEST_LOTS ? sessions : filled(byTurn);
  const { part, whole } = addProportions(lots);
  const value = part / whole;
  // A single lot could be off by as much as it is.
  if (lots.length === 1) return { value, variance: value ** 2, freedom: 1 };
  const squares = sumOf(lots, (lot) => (lot.part - value * lot.whole) ** 2);
  const freedom = lots.length - 1;
  return { value, variance: (squares * lots.length) / freedom / whole ** 2, freedom };
}

/** The spread of a sum of independent terms, after Welch and Satterthwaite. */
function addSpreads(terms: readonly Spread[]): Spread {
  const variance = sumOf(terms, (term) => term.variance);
  const doubt = sumOf(terms, (term) => term.variance ** 2 / term.freedom);
  const freedom = doubt > 0 ? variance ** 2 / doubt : sumOf(terms, (term) => term.freedom);
  return { value: sumOf(terms, ({ value }) => value), variance, freedom };
}

function scaled({ value, variance, freedom }: Spread, factor: number): Spread {
  return { value: value * factor, variance: variance * factor ** 2, freedom };
}

const mixSpreads = (mix: Mix<Ratio>): Spread =>
  addSpreads(mix.map(({ sample, weight }) => scaled(measureSpread(sample), weight)));

/** Wallace's conversions between Student's t and a normal deviate. */
const tToZ = (t: number, freedom: number): number => Math.sqrt((freedom - 0.5) * Math.log1p(t ** 2 / freedom));
const zToT = (z: number, freedom: number): number => Math.sqrt(freedom * Math.expm1(z ** 2 / (freedom - 0.5)));

function toInterval({ value, variance, freedom }: Spread, most: number): Interval {
  const reach = zToT(Z, freedom) * Math.sqrt(variance);
  return { value, low: Math.max(0, value - reach), high: Math.min(most, value + reach) };
}

/** Costs have a long tail, which their logarithm tames. */
const logarithm = (spread: Spread): Spread => ({ ...scaled(spread, 1 / spread.value), value: Math.log(spread.value) });

function testSpreads(a: Spread, b: Spread): number {
  const [was, is] = a.value > 0 && b.value > 0 ? [logarithm(a), logarithm(b)] : [a, b];
  const { value, variance, freedom } = addSpreads([scaled(was, -1), is]);
  return value === 0 ? 0 : Math.sign(value) * tToZ(value / Math.sqrt(variance), freedom);
}

/** A ratio that cannot be above `most`. */
export function ratio(most = Number.POSITIVE_INFINITY): Method<Ratio> {
  return {
    size: (sample) => (divisor(sample) > 0 ? sample.turns : 0),
    estimate: (samples) => toInterval(mixSpreads(ownMix(samples, divisor)), most),
    gap(pairs) {
      const { a, b } = mapPair(commonMix(pairs, divisor), mixSpreads);
      const change = subtractIntervals(toInterval(a, most), toInterval(b, most));
      return { a: a.value, b: b.value, change, z: testSpreads(a, b) };
    },
  };
}
