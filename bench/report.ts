import type { Timing } from "./measure";

export interface Target {
  atMost?: number;
  atLeast?: number;
}

function written(value: number): string {
  return value.toLocaleString("en", { maximumFractionDigits: value < 10 ? 1 : 0 });
}

const misses: { line: string; factor: number }[] = [];

/** Prints one figure, and whether it meets its target. */
export function report(what: string, value: number, unit: string, { atMost, atLeast }: Target = {}, note = ""): void {
  const missed = value > (atMost ?? value) || value < (atLeast ?? value);
  const bound = atMost ?? atLeast;
  const verdict = bound === undefined ? "" : `${missed ? "MISSES" : "meets"} ${written(bound)}`;
  const cells = [what.padEnd(62), written(value).padStart(10), unit.padEnd(8), verdict.padEnd(15), note];
  const line = `  ${cells.join(" ").trimEnd()}`;
  console.log(line);
  if (missed && bound !== undefined) misses.push({ line, factor: Math.max(value / bound, bound / value) });
}

export function rankMisses(): void {
  if (misses.length > 0) console.log("\nMissed targets, the widest gap first");
  for (const { line } of misses.sort((a, b) => b.factor - a.factor)) console.log(line);
}

export function reportTiming(what: string, { median, slowest }: Timing, atMost?: number): void {
  report(what, median, "ms", { atMost }, `slowest ${written(slowest)}`);
}
