import { ACTIONS_KEPT } from "@/lib/queries/findings/faults";
import { count } from "@/lib/text/figures";
import { areRetried } from "../cut-causes";
import { type Detection, nameOf } from "../detection";
import { earlyOverflows } from "../early-overflows";
import type { Facts } from "../facts";
import { findRateEpisodes, type RateEpisode, readCommonest, withWorstSessions } from "../rate-faults";
import { sumOf } from "../rates";

/** A rise to a rate below this is no fault. */
const FLOOR = 0.005;

/** A rise that retries make good is only a trickle below this share. */
const TRICKLE = 0.03;

const TOO_LONG = "The requests do not fit the window. Compact earlier, send less, or use a model with a larger one.";

/** By the error's text. The first that fits is given. */
const CURES: readonly [RegExp, string][] = [
  [
    /\b402\b|insufficient.quota|billing|credit|balance/i,
    "The account has run out: check its credit and spending limit.",
  ],
  [
    /\b429\b|rate.?limit|too many requests|quota/i,
    "The provider limits the rate: send fewer calls at once, or have the limit raised.",
  ],
  [
    /\b40[13]\b|api.?key|unauthori[sz]ed|authentication|permission/i,
    "The provider refuses the key: check that it is valid and may use this model.",
  ],
  [
    /\b5\d\d\b|overloaded|unavailable|time.?out|timed out|connection/i,
    "The provider is failing or out of reach: check its status, and fall back to another model or provider.",
  ],
  [
    /\b4\d\d\b|invalid/i,
    "The provider rejects the request itself, so sending it again will not help. See what changed in it.",
  ],
];

function advise({ latest }: RateEpisode, error: string): string {
  if (2 * sumOf(latest, (fault) => fault.overflowed) > sumOf(latest, (fault) => fault.turns)) return TOO_LONG;
  const cure = CURES.find(([pattern]) => pattern.test(error))?.[1];
  const retries = areRetried(latest) ? "" : " No retry of these calls is logged.";
  return `${cure ?? "Open a few of the turns, and see what sets them apart from those that succeed."}${retries}`;
}

/** One user action that is tried again and again is no outage. */
function isWorthRaising({ faults, thresholds, isRise, isHidden, share }: RateEpisode): boolean {
  const isTrickle = isRise && isHidden && share < TRICKLE;
  return (
    !isTrickle &&
    new Set(faults.flatMap((fault) => fault.actions)).size >= Math.min(thresholds.least_turns, ACTIONS_KEPT)
  );
}

/** Calls fail clearly more often than the threshold, or than they used to. */
export async function errors(facts: Facts): Promise<Detection[]> {
  const explained = await facts.read(earlyOverflows);
  const all = await findRateEpisodes(facts, {
    faults: ({ key, faults }) =>
      faults.filter(({ outcome, cause }) => outcome === "error" && !(cause === "overflow" && explained.has(key))),
    among: "calls",
    rule: (thresholds) => ({
      limit: thresholds.error_rate,
      rise: { factor: thresholds.error_rise, floor: FLOOR },
      riseIsCritical: true,
    }),
  });
  const raised = all.filter(isWorthRaising);
  const [episodes, texts] = await Promise.all([
    withWorstSessions(facts, raised),
    readCommonest(facts, raised, "error_pattern", 1),
  ]);
  return episodes.map((found, index) => {
    const error = texts[index]?.[0];
    const howMany = error && (error.turns >= found.turns ? "all" : `${count(error.turns)} of them`);
    return {
      ...found.timing,
      kind: "errors",
      where: found.where,
      narrowedTo: { outcome: ["error"] },
      severity: found.severity,
      title: `${found.rate} of calls on ${nameOf(found.where)} (${found.counts}) failed${error ? `, ${howMany} with “${error.value}”` : ""}.`,
      advice: found.advising(advise(found, error?.value ?? "")),
      evidence: found.chart("Share of calls that failed"),
      turnCount: found.turnCount,
      sessions: found.sessions,
    };
  });
}
