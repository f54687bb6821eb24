import { DAY, HOUR, MINUTE, type Span } from "./units";

const MOST_BARS = 120;
const INTERVALS = [MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 3 * HOUR, DAY, 7 * DAY, 28 * DAY];

/** The shortest round interval that draws a span in a readable number of bars. */
export function chartInterval({ from, to }: Span): number {
  return INTERVALS.find((interval) => (to - from) / interval <= MOST_BARS) ?? 364 * DAY;
}
