import { FATES } from "../actions/fates-rollup";
import { FREE_USERS, LENGTHS, SPEND, TOTALS } from "./definitions";
import { LATENCY } from "./latency";
import { OUTPUTS } from "./outputs";
import { PROMPTS } from "./prompts";
import type { Rollup } from "./rollup";
import { SESSION_SIGNS } from "./session-signs";
import { SESSIONS } from "./sessions";
import { FAULTS, TRAFFIC } from "./symptoms";
import { TRAITS } from "./traits";
import { INSTANCE_WINDOWS, WINDOWS } from "./windows";

/** A rollup that is new or has changed is built from the raw rows after the next start. The others are kept. */
export const ROLLUPS: readonly Rollup[] = [
  TOTALS,
  SPEND,
  FREE_USERS,
  LENGTHS,
  WINDOWS,
  INSTANCE_WINDOWS,
  FATES,
  TRAFFIC,
  FAULTS,
  SESSIONS,
  SESSION_SIGNS,
  PROMPTS,
  TRAITS,
  OUTPUTS,
  LATENCY,
];
