import { staleNodes } from "@/lib/store/rollups/builder";
import type { Snapshot } from "@/lib/store/snapshot";
import { HOUR } from "@/lib/time/units";
import { sumOf } from "../rates";

/** Past this many turns that are not rolled up yet, judging them is slower than waiting for their rollups. */
const MOST_RAW_TURNS = 500_000;

/** More old turns than this between two rounds are an import that may well go on, and no stragglers. */
const MOST_LATE_TURNS = 1000;

/** Tells whether earlier weeks are still being written, so that what is found in them would not last. */
export class ImportWatch {
  #last: Snapshot | undefined;

  /** Call it in each round that nobody waits for. */
  isImporting(snapshot: Snapshot, before: number): boolean {
    const countOld = ({ days }: Snapshot): number => sumOf(days, ({ to, rows }) => (to <= before ? rows : 0));
    const added = countOld(snapshot) - countOld(this.#last ?? snapshot);
    this.#last = snapshot;
    return added > MOST_LATE_TURNS || sumOf(staleNodes(snapshot, HOUR, before), ({ rows }) => rows) > MOST_RAW_TURNS;
  }
}
