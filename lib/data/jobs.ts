import type { Job } from "@/lib/server/app";
import { removeOrphanPieces } from "@/lib/store/expire";
import { HOUR, MINUTE, SECOND } from "@/lib/time/units";
import { finishErasures, forgetErasedPlans } from "./erasure";
import { applyRetention } from "./retention";

export const DATA_JOBS: readonly Job[] = [
  { name: "apply retention", every: 10 * MINUTE, run: async (app) => void (await applyRetention(app, Date.now())) },
  { name: "remove rollups of removed turns", every: HOUR, run: (app) => removeOrphanPieces(app.store) },
  { name: "finish erasures", every: 10 * SECOND, run: finishErasures },
  { name: "forget erased plans", every: 10 * SECOND, run: forgetErasedPlans },
];
