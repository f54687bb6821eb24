import { LARGEST_COUNT } from "@/lib/records/values";

const TENS = [10, 12, 15, 20, 25, 30, 40, 50, 60, 80];

const powers = (base: number, most: number): number[] => Array.from({ length: most + 1 }, (_, power) => base ** power);

/** The caps that people write, ascending: 1,500, 6,000, 8,192, 64,000 and so on. */
export const ROUND_CAPS: readonly number[] = [
  ...new Set([
    ...powers(10, 4).flatMap((scale) => TENS.map((tens) => tens * scale)),
    ...powers(2, 16).map((power) => 16 * power),
    ...powers(2, 8).map((power) => 1000 * power),
  ]),
].sort((a, b) => a - b);

export function roundCapFrom(tokens: number): number {
  return ROUND_CAPS.find((cap) => cap >= tokens) ?? Math.min(tokens, LARGEST_COUNT);
}
