import type { Interval } from "./proportions";

/** The same thing on two sides. */
export interface Pair<Value> {
  a: Value;
  b: Value;
}

export function mapPair<From, To>({ a, b }: Pair<From>, convert: (value: From, side: "a" | "b") => To): Pair<To> {
  return { a: convert(a, "a"), b: convert(b, "b") };
}

export function unzip<Value>(pairs: readonly Pair<Value>[]): Pair<Value[]> {
  return { a: pairs.map(({ a }) => a), b: pairs.map(({ b }) => b) };
}

export async function awaitPair<Value>(pair: Pair<Promise<Value>>): Promise<Pair<Value>> {
  const [a, b] = await Promise.all([pair.a, pair.b]);
  return { a, b };
}

/** How two sides differ, once both are given the same mix of groups. */
export interface Gap extends Pair<number> {
  /** `b` less `a`, with its 95% interval. */
  change: Interval;
  /** How far `b` lies above `a`, in standard deviations of chance. */
  z: number;
}

/** How one kind of figure is worked out from samples, each of one group, and compared. */
export interface Method<Sample> {
  /** How many turns a sample holds. */
  size(sample: Sample): number;
  /** The figure of all the samples together. None of them is empty. */
  estimate(samples: readonly Sample[]): Interval;
  /** Each pair is one group, which neither side lacks. */
  gap(pairs: readonly Pair<Sample>[]): Gap;
}

export function sumOf<Item>(items: readonly Item[], amount: (item: Item, index: number) => number): number {
  return items.reduce((total, item, index) => total + amount(item, index), 0);
}

/** Some samples, each with its part of a mix. The weights add up to 1. */
export type Mix<Sample> = readonly { sample: Sample; weight: number }[];

/** The mix that the samples came in. */
export function ownMix<Sample>(samples: readonly Sample[], size: (sample: Sample) => number): Mix<Sample> {
  const total = sumOf(samples, size);
  return samples.map((sample) => ({ sample, weight: size(sample) / total }));
}

/** Mantel and Haenszel's weights, by which a group counts for little if either side has little of it. */
export function commonMix<Sample>(pairs: readonly Pair<Sample>[], size: (sample: Sample) => number): Pair<Mix<Sample>> {
  const mix = ownMix(pairs, ({ a, b }) => 1 / (1 / size(a) + 1 / size(b)));
  const sideOf = (side: "a" | "b"): Mix<Sample> => mix.map(({ sample, weight }) => ({ sample: sample[side], weight }));
  return { a: sideOf("a"), b: sideOf("b") };
}

/** How many evenly weighted turns would be as certain as this mix. */
export function effectiveSize<Sample>(mix: Mix<Sample>, size: (sample: Sample) => number): number {
  return 1 / sumOf(mix, ({ sample, weight }) => weight ** 2 / size(sample));
}
