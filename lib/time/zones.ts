import { tzOffset } from "@date-fns/tz";
import { badParameter } from "@/lib/failure";
import { DAY, MINUTE } from "./units";

/** Checks the `tz` of a request. */
export function zoneParameter(name: string): string {
  if (name === "UTC" || isZone(name)) return name;
  throw badParameter("tz", `expected a time zone such as Europe/Berlin, got ${JSON.stringify(name.slice(0, 40))}`);
}

export function isZone(name: string): boolean {
  try {
    new Intl.DateTimeFormat("en", { timeZone: name });
    return true;
  } catch {
    return false;
  }
}

function offsetAt(time: number, zone: string): number {
  return zone === "UTC" ? 0 : tzOffset(zone, new Date(time)) * MINUTE;
}

/** What the zone's clocks show at `time`, written as if that were UTC. */
export function toWallClock(time: number, zone: string): number {
  return time + offsetAt(time, zone);
}

/** The inverse. A time that the clocks show twice is the earlier one; one that they skip moves past the gap. */
export function fromWallClock(wall: number, zone: string): number {
  const before = wall - offsetAt(wall - DAY, zone);
  if (toWallClock(before, zone) === wall) return before;
  const after = wall - offsetAt(wall + DAY, zone);
  return toWallClock(after, zone) === wall ? after : before;
}
