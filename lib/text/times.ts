import { DAY, HOUR, iso, MINUTE, SECOND } from "@/lib/time/units";
import { toWallClock } from "@/lib/time/zones";
import { counted } from "./figures";

const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/** Epoch milliseconds, or ISO 8601 as the API gives it. */
type Time = number | string;

/** 2026-03-01T14:05:09.123, by the zone's clocks. */
export function wallClock(time: Time, zone: string): string {
  return iso(toWallClock(new Date(time).getTime(), zone)).slice(0, -1);
}

/** 14:05 */
export function clockTime(time: Time, zone: string): string {
  return wallClock(time, zone).slice(11, 16);
}

/** 1 Mar */
export function dayAndMonth(time: Time, zone: string): string {
  const wall = wallClock(time, zone);
  return `${Number(wall.slice(8, 10))} ${MONTHS[Number(wall.slice(5, 7)) - 1]}`;
}

const MONTH_AND_YEAR = new Intl.DateTimeFormat("en", { month: "long", year: "numeric", timeZone: "UTC" });

/** March 2026 */
export function monthName(time: Time, zone: string): string {
  return MONTH_AND_YEAR.format(toWallClock(new Date(time).getTime(), zone));
}

/** 1 Mar 14:05, with the year where it is more than half a year away. */
export function shortTime(time: Time, zone: string): string {
  const far = Math.abs(Date.now() - new Date(time).getTime()) > 180 * DAY;
  return `${dayAndMonth(time, zone)}${far ? ` ${wallClock(time, zone).slice(0, 4)}` : ""} ${clockTime(time, zone)}`;
}

/** 2026-03-01 14:05:09 */
export function fullTime(time: Time, zone: string): string {
  return wallClock(time, zone).slice(0, 19).replace("T", " ");
}

/** "850 ms", "3.2 s", "12 minutes", "24 hours" or "7 days" */
export function duration(length: number): string {
  if (length < SECOND) return `${Math.round(length)} ms`;
  if (length < MINUTE) return `${Number((length / SECOND).toFixed(length < 10 * SECOND ? 1 : 0))} s`;
  if (length < 2 * HOUR && length !== HOUR) return counted(Math.round(length / MINUTE), "minute");
  return length < 2 * DAY ? counted(Math.round(length / HOUR), "hour") : counted(Math.round(length / DAY), "day");
}

export function ago(time: Time, now: number): string {
  const elapsed = now - new Date(time).getTime();
  if (Math.abs(elapsed) < MINUTE) return "just now";
  return elapsed > 0 ? `${duration(elapsed)} ago` : `${duration(-elapsed)} ahead`;
}
