import { BREAKAGES, LENGTHS, RETRIES, TOTALS, WINDOWS } from "./definitions";
import type { Rollup } from "./rollup";
import { FAULTS, PULSE } from "./symptoms";

/** Changing this list, or anything in it, rebuilds the rollups from the raw rows at the next start. */
export const ROLLUPS: readonly Rollup[] = [TOTALS, LENGTHS, WINDOWS, BREAKAGES, RETRIES, PULSE, FAULTS];
