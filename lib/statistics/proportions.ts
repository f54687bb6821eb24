/** A count out of a count. */
export interface Proportion {
  part: number;
  whole: number;
}

export interface Interval {
  value: number;
  low: number;
  high: number;
}

/** For 95% confidence. */
export const Z = 1.959964;

/** Wilson's score interval, which stays honest at rates near 0 and with few turns. Null for a rate of nothing. */
export function rateInterval({ part, whole }: Proportion): Interval | null {
  if (whole === 0) return null;
  const centre = (part + Z ** 2 / 2) / (whole + Z ** 2);
  const reach = (Z * Math.sqrt((part * (whole - part)) / whole + Z ** 2 / 4)) / (whole + Z ** 2);
  return { value: part / whole, low: part === 0 ? 0 : centre - reach, high: part === whole ? 1 : centre + reach };
}

/** `is` less `was`, with their two intervals combined as Newcombe does. */
export function subtractIntervals(was: Interval, is: Interval): Interval {
  const value = is.value - was.value;
  return {
    value,
    low: value - Math.hypot(is.value - is.low, was.high - was.value),
    high: value + Math.hypot(is.high - is.value, was.value - was.low),
  };
}

/** `after` less `before`. Null if either is a rate of nothing. */
export function changeInterval(before: Proportion, after: Proportion): Interval | null {
  const [was, is] = [rateInterval(before), rateInterval(after)];
  return was && is && subtractIntervals(was, is);
}

/** Below this on either side, even a stark difference may be one user's afternoon. */
export const FEWEST_TURNS = 30;

export type Trend = "fell" | "rose" | "same" | "too_few";

/** "same" is a finding too: it needs enough turns to rule out that the rate halved. */
export function trendOf(before: Proportion, after: Proportion): Trend {
  const change = changeInterval(before, after);
  if (!change || Math.min(before.whole, after.whole) < FEWEST_TURNS) return "too_few";
  if (change.high < 0) return "fell";
  if (change.low > 0) return "rose";
  return before.part === 0 || change.low > -before.part / before.whole / 2 ? "same" : "too_few";
}
