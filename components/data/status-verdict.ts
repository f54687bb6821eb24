import { describeTrouble } from "@/components/findings/job-trouble";
import type { Tone } from "@/components/ui/tone";
import { adviseOnDamage, isLoss, summarizeDamage } from "@/lib/data/damage-words";
import { type Status, usableBytes } from "@/lib/data/status";
import type { Lag } from "@/lib/queries/ingest-lag";
import { bytes, counted } from "@/lib/text/figures";
import { duration } from "@/lib/text/times";
import { MINUTE } from "@/lib/time/units";

/** A merge or an erasure writes its result before it frees the old files. */
const LEAST_FREE_BYTES = 1e9;
const FILLS_AT_ONCE_DAYS = 3;
const FILLS_SOON_DAYS = 30;

/** A third of the time for which alerts take a turn as live. */
const SLOW_LAG = 5 * MINUTE;

export interface StatusVerdict {
  tone: Tone;
  title: string;
  detail: string;
}

/** Not even its quickest turn came in time. */
export function isBehind({ least_ms }: Lag): boolean {
  return least_ms > SLOW_LAG;
}

export function lagInWords(lag: number): string {
  return lag < 0 ? `${duration(-lag)} early` : duration(lag);
}

/** "12 days", or "over a year", past which a week's rate says little. */
export function roomInWords(days: number): string {
  if (days === 0) return "under a day";
  return days > 365 ? "over a year" : counted(days, "day");
}

export function statusVerdict({ disk, growth, ingest_lag: lag, findings, damage }: Status): StatusVerdict {
  const ofDamage = { title: summarizeDamage(damage), detail: adviseOnDamage(damage) };
  if (damage.some(isLoss)) return { tone: "critical", ...ofDamage };
  const free = usableBytes(disk.volumes);
  const days = growth?.days_until_full ?? Number.POSITIVE_INFINITY;
  const advice =
    "On a full disk, senders are told to retry and nothing stored is lost. Add space, or set retention under Data.";
  if (free < LEAST_FREE_BYTES)
    return { tone: "critical", title: `Only ${bytes(free)} of disk is left.`, detail: advice };
  const trouble = describeTrouble(findings);
  if (trouble && days >= FILLS_AT_ONCE_DAYS) {
    const isStopped = findings.stuck || findings.error !== null;
    return {
      tone: isStopped ? "critical" : "warning",
      title: `${trouble}.`,
      detail: isStopped
        ? "Turns are still stored, but no new fault is found or alerted. The server's log may say more."
        : "Faults of that kind go unseen, and what was found before stands. It is tried again each minute.",
    };
  }
  if (days < FILLS_SOON_DAYS) {
    const title = `At this rate the disk is full in ${roomInWords(days)}.`;
    return { tone: days < FILLS_AT_ONCE_DAYS ? "critical" : "warning", title, detail: advice };
  }
  if (damage.length > 0) return { tone: "warning", ...ofDamage };

  const room = `Turnlog takes ${bytes(disk.used_bytes)}, and ${bytes(free)} is free.`;
  const [slowest] = lag.services;
  if (!lag.total || !slowest) {
    return { tone: "blind", title: `No turn has arrived in the last ${duration(lag.period_ms)}.`, detail: room };
  }
  const behind = lag.services.find(isBehind);
  if (behind) {
    return {
      tone: "warning",
      title: `Turns from ${behind.service} are arriving ${duration(behind.median_ms)} after they happened.`,
      detail: "Unless old logs are being imported, check its shipper and its clock: late turns alert late or never.",
    };
  }
  if (slowest.median_ms > SLOW_LAG) {
    const title = `Old turns are arriving from ${slowest.service} along with new ones.`;
    return { tone: "info", title, detail: `That is an import, or a shipper that is not keeping pace. ${room}` };
  }
  return { tone: "good", title: "Turns are arriving on time, and the disk has room.", detail: room };
}
