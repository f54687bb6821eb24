import { crc32 } from "node:zlib";
import { nextMicrosecond } from "./clock";
import type { DayCounts } from "./day-counts";

/** What a journal file's name says of it. A name outlives any damage to the content. */
export interface JournalName {
  table: string;
  /** Files that 0.1.0 left have neither a checksum nor days. */
  checksum: number | undefined;
  days: DayCounts;
}

const NAME = /^(\w+)\.\d+(?:\.([0-9a-f]{8})((?:\.\d+x\d+)*))?$/;

/** Of a day's up to 13 characters, this many leave room in the 255 that a name may have. */
export const MOST_NAMED_DAYS = 14;

/** Such as `turns.1767268800000000.9ae0daaf.20454x120`, for 120 records of day 20,454. */
export function nameJournalFile(table: string, block: Uint8Array, days: DayCounts): string {
  const checksum = crc32(block).toString(16).padStart(8, "0");
  return [table, nextMicrosecond(), checksum, ...Array.from(days, ([day, rows]) => `${day}x${rows}`)].join(".");
}

export function parseJournalName(name: string): JournalName | undefined {
  const [, table, checksum, days = ""] = NAME.exec(name) ?? [];
  if (!table) return undefined;
  return {
    table,
    checksum: checksum ? Number.parseInt(checksum, 16) : undefined,
    days: new Map(days.matchAll(/(\d+)x(\d+)/g).map(([, day, rows]) => [Number(day), Number(rows)])),
  };
}

export function isIntact({ checksum }: JournalName, block: Uint8Array): boolean {
  return block.length > 0 && (checksum === undefined || checksum === crc32(block));
}
