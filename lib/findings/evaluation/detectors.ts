import type { Detector } from "../detection";
import { budget, freeBudget } from "../detectors/budget";
import { cacheCollapse } from "../detectors/cache-collapse";
import { capNotApplied } from "../detectors/cap-not-applied";
import { compactionFault } from "../detectors/compaction-fault";
import { emptyReplies } from "../detectors/empty-replies";
import { errors } from "../detectors/errors";
import { freeCostRise } from "../detectors/free-cost-rise";
import { futileRetry } from "../detectors/futile-retry";
import { heavyUser } from "../detectors/heavy-user";
import { hiddenCap } from "../detectors/hidden-cap";
import { inputClipped } from "../detectors/input-clipped";
import { paidBroken } from "../detectors/paid-broken";
import { reasoningStarvation } from "../detectors/reasoning-starvation";
import { refusals } from "../detectors/refusals";
import { rejections } from "../detectors/rejections";
import { requestBloat } from "../detectors/request-bloat";
import { runawaySession } from "../detectors/runaway-session";
import { silence } from "../detectors/silence";
import { spendRise } from "../detectors/spend-rise";
import { truncation } from "../detectors/truncation";
import { unknownReasons } from "../detectors/unknown-reasons";
import { unpriced } from "../detectors/unpriced";
import { upstreamSmaller } from "../detectors/upstream-smaller";
import { windowMismatch } from "../detectors/window-mismatch";
import { windowSuspect } from "../detectors/window-suspect";

/** Raise it with any change to what a detector finds or to an episode's shape, so that stored ones are found again. */
export const RULES_VERSION = 5;

export const DETECTORS = {
  errors,
  refusals,
  truncation,
  reasoning_starvation: reasoningStarvation,
  empty_replies: emptyReplies,
  paid_broken: paidBroken,

  cap_not_applied: capNotApplied,
  hidden_cap: hiddenCap,
  window_mismatch: windowMismatch,
  window_suspect: windowSuspect,
  upstream_smaller: upstreamSmaller,

  input_clipped: inputClipped,
  compaction_fault: compactionFault,
  futile_retry: futileRetry,
  runaway_session: runawaySession,
  request_bloat: requestBloat,
  cache_collapse: cacheCollapse,

  free_cost_rise: freeCostRise,
  spend_rise: spendRise,
  heavy_user: heavyUser,
  free_budget: freeBudget,
  budget,

  unknown_reasons: unknownReasons,
  unpriced,
  silence,
  rejections,
} satisfies Record<string, Detector>;

export type DetectorName = keyof typeof DETECTORS;
export const DETECTOR_NAMES = Object.keys(DETECTORS) as DetectorName[];

/** These read each day or month from its start, whatever the week, and have a fingerprint of their own. */
export const BUDGET_DETECTORS: readonly DetectorName[] = ["free_budget", "budget"];

/** What these find changes as time passes, though no record does. */
export const CLOCK_DETECTORS: readonly DetectorName[] = ["silence"];

/** These find users being failed now, and read few raw rows. They run on their own while the others are slow. */
export const URGENT_DETECTORS: readonly DetectorName[] = [
  "errors",
  "refusals",
  "truncation",
  "reasoning_starvation",
  "empty_replies",
  "cap_not_applied",
  "window_mismatch",
  "upstream_smaller",
  "silence",
];
