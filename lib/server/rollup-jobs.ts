import { RollupBuilder, sweepPieces } from "@/lib/store/rollups/builder";
import { HOUR, SECOND } from "@/lib/time/units";
import { type Job, stateOf } from "./app";

export const ROLLUP_JOBS: readonly Job[] = [
  {
    name: "build rollups",
    every: 2 * SECOND,
    run: (app, signal) => stateOf(app, "rollups", () => new RollupBuilder(app.store)).buildSettled(signal),
  },
  { name: "sweep rollups", every: HOUR, run: (app) => sweepPieces(app.store.engine, Date.now()) },
];
