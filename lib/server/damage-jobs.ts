import { alertOnDamage } from "@/lib/alerts/damage";
import { logDamage, setAsideIfCorrupt } from "@/lib/data/damage";
import { SECOND } from "@/lib/time/units";
import type { Job } from "./app";

export const DAMAGE_JOBS: readonly Job[] = [
  { name: "set corrupt parts aside", every: 10 * SECOND, run: setAsideIfCorrupt },
  {
    name: "report damage",
    every: 10 * SECOND,
    run: async (app) => alertOnDamage(app, await logDamage(app), Date.now()),
  },
];
