export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Epoch milliseconds: `from` is inclusive and `to` exclusive. */
export interface Span {
  from: number;
  to: number;
}

/** The end of a range that has none. ClickHouse's dates wrap not long after it. */
export const NO_END = Date.UTC(2100, 0, 1);

const UNITS: Record<string, number> = { s: SECOND, m: MINUTE, h: HOUR, d: DAY, w: 7 * DAY };

/** Reads `15m`, `1h` or `7d` as milliseconds. */
export function parseDuration(text: string): number | undefined {
  const [, amount, unit = ""] = /^([1-9]\d{0,5})([smhdw])$/.exec(text) ?? [];
  const size = UNITS[unit];
  return size && Number(amount) * size;
}

export function floorTo(time: number, step: number): number {
  return Math.floor(time / step) * step;
}

export function iso(time: number): string {
  return new Date(time).toISOString();
}
