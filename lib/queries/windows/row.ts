import type { Declaration, Declarations } from "@/lib/records/declarations";
import { iso } from "@/lib/time/units";
import { greatest, least } from "./extremes";
import type { JudgedCell } from "./judged-cells";
import { type PendingRestart, pendingRestart } from "./pending-restart";
import { listPeriods, listStarts, type WindowPeriod } from "./periods";
import type { Proof } from "./proof";
import type { Recoveries } from "./recoveries";

export const WINDOW_STATUSES = ["mismatch", "resolved", "undeclared", "unobserved", "match"] as const;
export type WindowStatus = (typeof WINDOW_STATUSES)[number];

const MOST_LISTED = 20;

/** A startup or config record as the API shows it. */
export type DeclarationRecord = { ts: string } & {
  [Field in Exclude<keyof Declaration, "ts" | "id">]: Declaration[Field] | null;
};

export interface WindowRow extends Proof {
  env: string | null;
  service: string;
  route: string | null;
  provider: string | null;
  model: string | null;
  /** Only with `group_by=instance`. */
  instance?: string | null;
  status: WindowStatus;
  instances: number;
  mismatched_instances: number;
  restart_pending: boolean;
  declared: number | null;
  runtime: number | null;
  turns: number;
  mismatched_turns: number;
  first_mismatch: string | null;
  last_mismatch: string | null;
  peak_context: number | null;
  compact_at: number | null;
  /** The output cap that was declared, and those that the judged turns sent. */
  cap: {
    declared: number | null;
    lowest_sent: number | null;
    highest_sent: number | null;
    turns_with: number;
    turns_without: number;
    cut_turns: number;
    longest_output: number | null;
  };
  evidence: {
    /** The record behind `declared`, else behind the declared cap. */
    startup: DeclarationRecord | null;
    /** The turn behind `runtime`. */
    turn: { ts: string; instance: string | null };
    /** The window of the last turn that mismatched. */
    mismatched_runtime: number | null;
    /** What was declared at that turn. */
    mismatched_declared: number | null;
    /** All the windows that mismatched, the latest first. */
    mismatched_runtimes: number[];
    mismatched_instances: string[];
    /** These two are empty unless some turn mismatched. */
    periods: WindowPeriod[];
    starts: ReturnType<typeof listStarts>;
    pending: { instance: string | null; config: DeclarationRecord; startup: DeclarationRecord }[];
  };
}

function recordOf({ id: _id, ts, ...fields }: Declaration): DeclarationRecord {
  const present = Object.entries(fields).map(([name, value]) => [name, value === "" ? null : value]);
  return { ts: iso(ts), ...Object.fromEntries(present) };
}

/** `shown` mismatches only while some mismatch has not ended. */
function statusOf(shown: JudgedCell, hasMismatched: boolean): WindowStatus {
  if (shown.runtime === null) return "unobserved";
  if (shown.mismatched) return "mismatch";
  if (shown.declared === null) return "undeclared";
  return hasMismatched ? "resolved" : "match";
}

/** The cell whose window the row gives: the newest that mismatched, the proof that it ended, or just the newest. */
function chooseShown(newestFirst: readonly JudgedCell[], recoveries: Recoveries): JudgedCell | undefined {
  const mismatched = newestFirst.filter((cell) => cell.mismatched);
  if (mismatched.some((cell) => !recoveries.has(cell))) return mismatched[0];
  const latest = newestFirst.find((cell) => cell.runtime !== null);
  return latest && (recoveries.get(latest)?.proof ?? latest);
}

function pendingAmong(newestFirst: readonly JudgedCell[], declarations: Declarations): PendingRestart[] {
  const lastOfEach = new Map(newestFirst.toReversed().map((cell) => [cell.instance, cell]));
  const rowLastSeen = newestFirst[0]?.last_ts ?? 0;
  return [...lastOfEach.values()].flatMap((cell) => {
    const pending = pendingRestart(cell, declarations);
    // An instance that fell silent before a fleet-wide change, while others went on, has been replaced.
    const gone =
      pending && !pending.config.instance && cell.last_ts < pending.config.ts && rowLastSeen > pending.config.ts;
    return pending && !gone ? [pending] : [];
  });
}

/** Sums up the cells of one row. */
export function windowRow(
  cells: readonly JudgedCell[],
  declarations: Declarations,
  recoveries: Recoveries,
  proof: Proof,
): WindowRow {
  const newestFirst = cells.toSorted((a, b) => b.last_ts - a.last_ts || (b.runtime ?? 0) - (a.runtime ?? 0));
  const last = newestFirst[0] as JudgedCell;
  const mismatched = newestFirst.filter((cell) => cell.mismatched);
  const shown = chooseShown(newestFirst, recoveries) ?? last;
  const status = statusOf(shown, mismatched.length > 0);

  const capStartup = declarations.declaring("max_output_tokens", last, last.last_ts);
  const startup = shown.startup ?? capStartup;
  const pending = pendingAmong(newestFirst, declarations).sort((a, b) => a.instance.localeCompare(b.instance));
  const mismatchedInstances = new Set(mismatched.map((cell) => cell.instance));
  const firstMismatch = least(mismatched, "first_ts");
  const sum = (of: readonly JudgedCell[], name: "turns" | "capped" | "uncapped" | "cut"): number =>
    of.reduce((total, cell) => total + cell[name], 0);

  return {
    env: last.env || null,
    service: last.service,
    route: last.route || null,
    provider: last.provider || null,
    model: last.model || null,
    status,
    instances: cells.find((cell) => cell.fleet)?.fleet ?? new Set(cells.map((cell) => cell.instance)).size,
    mismatched_instances: mismatchedInstances.size,
    restart_pending: pending.length > 0,
    declared: shown.declared,
    runtime: shown.runtime,
    turns: sum(cells, "turns"),
    mismatched_turns: sum(mismatched, "turns"),
    first_mismatch: firstMismatch === null ? null : iso(firstMismatch),
    last_mismatch: mismatched[0] ? iso(mismatched[0].last_ts) : null,
    ...proof,
    peak_context: greatest(cells, "peak_context"),
    compact_at: declarations.declaring("compact_at", shown, shown.last_ts)?.compact_at ?? null,
    cap: {
      declared: capStartup?.max_output_tokens ?? null,
      lowest_sent: least(cells, "lowest_cap"),
      highest_sent: greatest(cells, "highest_cap"),
      turns_with: sum(cells, "capped"),
      turns_without: sum(cells, "uncapped"),
      cut_turns: sum(cells, "cut"),
      longest_output: greatest(cells, "longest_output"),
    },
    evidence: {
      startup: startup ? recordOf(startup) : null,
      turn: { ts: iso(shown.last_ts), instance: shown.instance || null },
      mismatched_runtime: mismatched[0]?.runtime ?? null,
      mismatched_declared: mismatched[0]?.declared ?? null,
      mismatched_runtimes: [...new Set(mismatched.map(({ runtime }) => runtime ?? 0))].slice(0, MOST_LISTED),
      periods: mismatched.length > 0 ? listPeriods(cells) : [],
      starts: mismatched.length > 0 ? listStarts(cells) : [],
      mismatched_instances: [...mismatchedInstances].filter(Boolean).sort().slice(0, MOST_LISTED),
      pending: pending.slice(0, MOST_LISTED).map(({ instance, config, startup }) => {
        return { instance: instance || null, config: recordOf(config), startup: recordOf(startup) };
      }),
    },
  };
}
