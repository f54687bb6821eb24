import type { Replay } from "./replay";
import { ROUND_CAPS, roundCapFrom } from "./round-caps";

/** Nothing is suggested unless the like turns are enough to rule out, for some cap, this many times the threshold. */
const MOST_OVERSHOOT = 2;

/** If none of n turns is cut, a 95% interval on the share cut ends at about this over n. */
const CUTS_RULED_OUT = 3.85;

/** A trial should see at least this many replies that the old cap would have cut. */
const FEWEST_IN_TRIAL = 10;

/** Past this, four times a cap is more than many models write. */
const LONG_CAP = 4096;

/** How many turns to send with which cap, to learn what the cut ones need. */
export interface Trial {
  cap: number;
  turns: number;
}

export const NO_SUGGESTIONS = ["no_turns", "under_threshold", "other_limits", "cannot_tell"] as const;
export type NoSuggestion = (typeof NO_SUGGESTIONS)[number];

export type Suggestion =
  { cap: number; why?: undefined; trial?: undefined } | { cap?: undefined; why: NoSuggestion; trial?: Trial };

/** For a cap at `wall` that cuts `share` of the turns, where `allowed` may be. */
export function planTrial(wall: number, share: number, allowed: number): Trial {
  const turns = Math.max(CUTS_RULED_OUT / allowed, FEWEST_IN_TRIAL / share);
  const step = 10 ** Math.max(0, Math.floor(Math.log10(turns)) - 1);
  return { cap: roundCapFrom(wall * (wall > LONG_CAP ? 2 : 4)), turns: Math.ceil(turns / step) * step };
}

/** The lowest round cap that would likely cut under `threshold` of the turns, or why there is none. */
export function suggestCap(replay: Replay, threshold: number, inUse: number | null): Suggestion {
  if (replay.turns === 0) return { why: "no_turns" };
  const allowed = threshold * replay.turns;
  const stuck = replay.count("stuck");
  // A cap that was lowered a moment ago has cut few so far.
  const cut = Math.max(replay.count("capped", "suspect", "stuck"), inUse ? replay.under(inUse).least : 0);
  if (cut < allowed) return { why: "under_threshold" };
  if (stuck >= allowed) return { why: "other_limits" };

  const walls = replay.walls();
  const lowest = walls.reduce((least, [length]) => Math.min(least, length), inUse ?? Number.POSITIVE_INFINITY);
  // Where most were cut, or else the highest cap that still cuts too many.
  let [wall = lowest] = walls.toSorted(([, a], [, b]) => b - a)[0] ?? [];
  let enough: number | undefined;
  for (const cap of ROUND_CAPS.filter((each) => each > lowest)) {
    const { estimate } = replay.under(cap);
    if (!estimate) {
      wall = walls.reduce((most, [length]) => (length < cap ? Math.max(most, length) : most), wall);
      break;
    }
    if (estimate.likely < allowed) enough ??= cap;
    if (enough && estimate.highOnAverage < MOST_OVERSHOOT * allowed) return { cap: enough };
    // Under a higher cap, the capped replies would run into the other limits.
    if (cap === ROUND_CAPS.at(-1) && estimate.low >= allowed) return { why: "other_limits" };
  }
  const trial = planTrial(wall, (cut - stuck) / replay.turns, (allowed - stuck) / replay.turns);
  return { why: "cannot_tell", trial };
}
