import { upgradeLateRows } from "@/lib/store/format-1/upgrade";
import { RollupBuilder } from "@/lib/store/rollups/builder";
import { sweepPieces } from "@/lib/store/rollups/sweep";
import { HOUR, SECOND } from "@/lib/time/units";
import { type Job, stateOf } from "./app";

export const ROLLUP_JOBS: readonly Job[] = [
  {
    name: "build rollups",
    every: 2 * SECOND,
    run: (app, signal) => stateOf(app, "rollups", () => new RollupBuilder(app.store)).buildSettled(signal),
  },
  {
    name: "sweep rollups",
    every: HOUR,
    async run({ store }) {
      await upgradeLateRows(store.engine);
      await store.format1Resends.loadLastTimes();
      await sweepPieces(store.engine, Date.now());
    },
  },
];
