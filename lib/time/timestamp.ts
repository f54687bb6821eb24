import { HOUR, MINUTE } from "./units";

const ISO =
  /^(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[T ](\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d{1,3})\d*)?)? ?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?)?$/i;
/** What most programs write, which the engine reads far faster. It would roll 30 February over, so that is left out. */
const CANONICAL =
  /^20\d\d-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8]|(?<!-02-)(?:29|30))T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{3})?Z$/;
const DECIMAL = /^\d+(\.\d+)?$/;

/**
 * Reads ISO 8601, or an epoch in s, ms, µs or ns, as epoch milliseconds.
 * A time with no zone goes through `placeWallClock`.
 */
export function parseTimestamp(value: unknown, placeWallClock: (wall: number) => number): number | undefined {
  if (typeof value === "number") return fromEpoch(value);
  if (typeof value !== "string") return undefined;
  if (CANONICAL.test(value)) return Date.parse(value);
  const text = value.trim();
  const parts = ISO.exec(text);
  if (!parts) return DECIMAL.test(text) ? fromEpoch(Number(text)) : undefined;

  const wall = wallClockOf(parts);
  const zone = parts[8];
  if (wall === undefined) return undefined;
  if (zone === undefined) return placeWallClock(wall);
  if (zone.length === 1 || !/^[+-]/.test(zone)) return wall;
  const hours = Number(zone.slice(1, 3));
  const minutes = zone.length > 3 ? Number(zone.slice(-2)) : 0;
  if (hours > 23 || minutes > 59) return undefined;
  return wall - (zone.startsWith("-") ? -1 : 1) * (hours * HOUR + minutes * MINUTE);
}

function wallClockOf(parts: RegExpExecArray): number | undefined {
  const year = Number(parts[1]);
  const month = Number(parts[2]);
  const day = Number(parts[3]);
  const hour = Number(parts[4] ?? 0);
  const minute = Number(parts[5] ?? 0);
  const second = Number(parts[6] ?? 0);
  if (year < 1970 || month < 1 || month > 12 || day < 1 || hour > 23 || minute > 59 || second > 60) return undefined;
  const wall = Date.UTC(year, month - 1, day, hour, minute, second, Number(parts[7]?.padEnd(3, "0") ?? 0));
  // Date.UTC would roll 30 February over into March.
  return day > 28 && Date.UTC(year, month - 1, day) >= Date.UTC(year, month, 1) ? undefined : wall;
}

function fromEpoch(value: number): number | undefined {
  if (!(value >= 0 && value < 1e20)) return undefined;
  const microseconds = value < 1e11 ? value * 1e6 : value < 1e14 ? value * 1e3 : value < 1e17 ? value : value / 1e3;
  // Rounding first undoes the float error in 1700000000.123 and in nanoseconds past 2^53.
  return Math.floor(Math.round(microseconds) / 1000);
}
