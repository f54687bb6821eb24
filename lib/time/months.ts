import { iso, NO_END, type Span } from "./units";
import { fromWallClock, toWallClock } from "./zones";

function calendarMonth(year: number, month: number, zone: string): Span {
  return { from: fromWallClock(Date.UTC(year, month), zone), to: fromWallClock(Date.UTC(year, month + 1), zone) };
}

/** The month that holds `time` by the zone's clocks, or the one `shift` months after it. */
export function monthAround(time: number, zone: string, shift = 0): Span {
  const wall = new Date(toWallClock(time, zone));
  return calendarMonth(wall.getUTCFullYear(), wall.getUTCMonth() + shift, zone);
}

/** 2026-11 */
export function monthOf(time: number, zone: string): string {
  return iso(toWallClock(time, zone)).slice(0, 7);
}

/** Reads `2026-11`. Undefined for anything else, and for a month that no turn can be in. */
export function monthSpan(text: string, zone: string): Span | undefined {
  const start = /^\d{4}-(0[1-9]|1[0-2])$/.test(text) ? new Date(text) : undefined;
  if (!start || start.getTime() < 0 || start.getTime() >= NO_END) return undefined;
  return calendarMonth(start.getUTCFullYear(), start.getUTCMonth(), zone);
}
