import type { DayUse, TableUse } from "@/lib/queries/disk-use";
import { DAY, floorTo } from "@/lib/time/units";

const DAYS_MEASURED = 7;

export interface Growth {
  /** The whole UTC days that the rates are a mean of. */
  measured_days: number;
  turns_per_day: number;
  /** Raw turns with their share of the rollups. */
  bytes_per_day: number;
  /** What turns and rollups will come to under retention. Null with none. */
  levels_off_at_bytes: number | null;
  /** Null if the disk never fills at this rate. */
  days_until_full: number | null;
}

/** Null until there has been a whole day. The first day with turns is taken as a part of one. */
export function growthOf(
  use: { days: readonly DayUse[]; tables: readonly TableUse[]; freeBytes: number },
  retentionDays: number | null,
  now: number,
): Growth | null {
  const today = floorTo(now, DAY);
  const [first] = use.days;
  const from = first ? Math.max(Date.parse(first.day) + DAY, today - DAYS_MEASURED * DAY) : today;
  if (from >= today) return null;

  const measured_days = (today - from) / DAY;
  const measured = use.days.filter(({ day }) => Date.parse(day) >= from && Date.parse(day) < today);
  const mean = (figure: "rows" | "bytes"): number =>
    measured.reduce((sum, day) => sum + day[figure], 0) / measured_days;
  const bytesOf = (name: string): number => use.tables.find(({ table }) => table === name)?.bytes ?? 0;
  const held = bytesOf("turns") + bytesOf("rollups");
  const bytes_per_day = Math.round((mean("bytes") * held) / Math.max(1, bytesOf("turns")));

  // Today is kept on top of the whole days.
  const levels_off_at_bytes = retentionDays === null ? null : bytes_per_day * (retentionDays + 1);
  const fits = bytes_per_day === 0 || (levels_off_at_bytes !== null && levels_off_at_bytes <= held + use.freeBytes);
  return {
    measured_days,
    turns_per_day: Math.round(mean("rows")),
    bytes_per_day,
    levels_off_at_bytes,
    days_until_full: fits ? null : Math.floor(use.freeBytes / bytes_per_day),
  };
}
