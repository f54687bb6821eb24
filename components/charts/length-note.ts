import type { LengthBar } from "@/lib/queries/output-lengths";

/** Only where the last bar is drawn, or it would seem to describe the wall at the cap. */
export function lastBarNote(bars: readonly LengthBar[]): string | undefined {
  return bars.at(-1)?.turns ? "The last bar holds all longer replies" : undefined;
}
