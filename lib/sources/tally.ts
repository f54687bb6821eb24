import { describeUnread } from "@/lib/formats/unread-counts";
import type { Verdict } from "@/lib/ingest/entry-reader";
import { LOOKS_LIKE_BILLING } from "@/lib/records/billing/look-alike";
import { isTurn, type JsonObject } from "@/lib/records/types";
import { type KeyShape, shapeOf, storableReason } from "./shape";

/** A sender that makes up a service for every line must not fill the memory. */
const MOST_SERVICES = 1000;
export const SAMPLES_KEPT = 10;
const SAMPLES_TRIED = 50;

export interface Counts {
  accepted: number;
  skipped: number;
  rejected: number;
}

export const SAMPLE_VERDICTS = ["skipped", "rejected", "unread", "billing"] as const;

/**
 * A line that was not stored, without its text: as `billing`, one that was skipped though it looks like a billing record.
 * Or, as `unread`, the counts in a line that nothing read.
 */
export interface Sample {
  verdict: (typeof SAMPLE_VERDICTS)[number];
  format: string;
  reason: string;
  field: string | null;
  keys: KeyShape[];
}

export interface ServiceTally {
  byFormat: Map<string, Counts>;
  /** The time of its newest turn or context reading, or 0. */
  newestTurn: number;
  /** One of each kind of line, under what sets that kind apart. */
  samples: Map<string, Sample>;
  tried: Record<Sample["verdict"], number>;
}

export function noCounts(): Counts {
  return { accepted: 0, skipped: 0, rejected: 0 };
}

export function addCounts(sum: Counts, more: Counts): Counts {
  sum.accepted += more.accepted;
  sum.skipped += more.skipped;
  sum.rejected += more.rejected;
  return sum;
}

/** What arrived for each service. */
export class Tally {
  readonly services = new Map<string, ServiceTally>();

  count(verdict: Verdict, line: JsonObject | string | undefined): void {
    const tally = this.#of(verdict.service);
    if (!tally) return;
    countsOf(tally, verdict.format)[verdict.kind]++;
    if (verdict.unread && tally.tried.unread++ < SAMPLES_TRIED) {
      const keys = verdict.unread.map(({ path, count }) => ({ path, value: String(count) }));
      const reason = describeUnread(verdict.kind === "accepted");
      keep(tally, { verdict: "unread", format: verdict.format, reason, field: null, keys });
    }
    if (verdict.kind === "accepted") {
      const record = verdict.arrivals[0]?.record;
      if (record && isTurn(record) && record.ts > tally.newestTurn) tally.newestTurn = record.ts;
      return;
    }
    // Apart from the other skipped lines, which would crowd these out.
    const kind = verdict.reason === LOOKS_LIKE_BILLING ? "billing" : verdict.kind;
    if (tally.tried[kind]++ < SAMPLES_TRIED) {
      const keys = line === undefined ? [] : shapeOf(line);
      const field = (verdict.kind === "rejected" && verdict.field) || null;
      keep(tally, {
        verdict: kind,
        format: verdict.format,
        reason: storableReason(verdict.reason),
        field,
        keys,
      });
    }
  }

  add(other: Tally): void {
    for (const [service, more] of other.services) {
      const tally = this.#of(service);
      if (!tally) continue;
      for (const [format, counts] of more.byFormat) addCounts(countsOf(tally, format), counts);
      tally.newestTurn = Math.max(tally.newestTurn, more.newestTurn);
      for (const sample of more.samples.values()) keep(tally, sample);
    }
  }

  #of(service: string): ServiceTally | undefined {
    let tally = this.services.get(service);
    if (!tally && this.services.size < MOST_SERVICES) {
      tally = {
        byFormat: new Map(),
        newestTurn: 0,
        samples: new Map(),
        tried: { skipped: 0, rejected: 0, unread: 0, billing: 0 },
      };
      this.services.set(service, tally);
    }
    return tally;
  }
}

function countsOf({ byFormat }: ServiceTally, format: string): Counts {
  let counts = byFormat.get(format);
  if (!counts) {
    counts = noCounts();
    byFormat.set(format, counts);
  }
  return counts;
}

function keep({ samples }: ServiceTally, sample: Sample): void {
  const kind = JSON.stringify([
    sample.verdict,
    sample.field,
    sample.reason.split(", got ")[0],
    sample.keys.map(({ path }) => path),
  ]);
  const kept = [...samples.values()].filter(({ verdict }) => verdict === sample.verdict).length;
  if (kept < SAMPLES_KEPT || samples.has(kind)) samples.set(kind, sample);
}
