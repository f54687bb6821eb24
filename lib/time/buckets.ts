import { monthAround } from "./months";
import { DAY, floorTo, HOUR, type Span } from "./units";
import { fromWallClock, toWallClock } from "./zones";

const FIRST_MONDAY = 4 * DAY;

/** A length in milliseconds, or the calendar's months, which have none. */
export type Interval = number | "1mo";

function monthStarts({ from, to }: Span, zone: string): number[] {
  const starts: number[] = [];
  for (let month = monthAround(from, zone); month.from < to; month = monthAround(from, zone, starts.length)) {
    starts.push(month.from);
  }
  return starts;
}

/**
 * The starts of the buckets that cover a span. Buckets follow the zone's clock, so a day runs from
 * local midnight and may last 23 or 25 hours. The first bucket may start before the span.
 */
export function bucketStarts(span: Span, interval: Interval, zone: string): number[] {
  if (interval === "1mo") return monthStarts(span, zone);
  const stride = Math.max(interval, DAY);
  const starts: number[] = [];
  let wall = floorTo(toWallClock(span.from, zone) - FIRST_MONDAY, stride) + FIRST_MONDAY;
  let midnight = fromWallClock(wall, zone);
  while (midnight < span.to) {
    const next = fromWallClock(wall + stride, zone);
    // Short buckets count elapsed time, so the hour that is lived twice gets buckets of its own.
    const byClock = interval > HOUR && next - midnight !== stride;
    for (let offset = 0; offset < (byClock ? stride : next - midnight); offset += interval) {
      const start = byClock ? fromWallClock(wall + offset, zone) : midnight + offset;
      if (start <= span.from) starts.length = 0;
      if (start < span.to && start !== starts.at(-1)) starts.push(start);
    }
    wall += stride;
    midnight = next;
  }
  return starts;
}
