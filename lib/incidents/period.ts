import type { Breakdown, Split } from "@/lib/queries/breakdown";
import type { Dataset, Selection } from "@/lib/queries/dataset";
import type { Difference } from "@/lib/queries/explain/rank";
import { brokenShare } from "@/lib/queries/fault-shares";
import { type FreeUsage, freeUsage } from "@/lib/queries/free-cost-split";
import { type Recovery, recovery } from "@/lib/queries/recovery";
import { type TruncationFigures, truncation } from "@/lib/queries/truncation";
import type { WindowRow } from "@/lib/queries/windows/row";
import { windows } from "@/lib/queries/windows/windows";
import type { Proportion } from "@/lib/statistics/proportions";
import type { Span } from "@/lib/time/units";

const MOST_MODELS = 10;
const MOST_WINDOW_ROWS = 10;
export const UNSPLIT: Split = { groupBy: [], limit: 1 };

export type WindowReading = Pick<
  WindowRow,
  "env" | "service" | "route" | "model" | "status" | "declared" | "runtime" | "turns" | "mismatched_turns"
> & { mismatched_runtime: number | null };

export interface WindowFigures {
  /** Out of the turns of rows that have a window to compare. */
  mismatched: Proportion;
  first_mismatch: string | null;
  last_mismatch: string | null;
  /** Worst first. */
  rows: WindowReading[];
}

export async function windowFigures(data: Dataset, selection: Selection): Promise<WindowFigures> {
  const rows = (await windows(data, selection, false)).filter(({ runtime }) => runtime !== null);
  const compared = rows.filter((row) => row.declared !== null || row.mismatched_turns > 0);
  const times = compared.flatMap((row) => [row.first_mismatch ?? [], row.last_mismatch ?? []].flat()).sort();
  return {
    mismatched: {
      part: compared.reduce((total, row) => total + row.mismatched_turns, 0),
      whole: compared.reduce((total, row) => total + row.turns, 0),
    },
    first_mismatch: times[0] ?? null,
    last_mismatch: times.at(-1) ?? null,
    rows: rows.slice(0, MOST_WINDOW_ROWS).map((row) => {
      const { env, service, route, model, status, declared, runtime, turns, mismatched_turns } = row;
      const { mismatched_runtime } = row.evidence;
      return { env, service, route, model, status, declared, runtime, turns, mismatched_turns, mismatched_runtime };
    }),
  };
}

/** One side of a fix. */
export interface Period extends Span {
  outcomes: TruncationFigures;
  /** Among the turns with the trait that set the broken ones apart, if there is one. */
  at_risk: Proportion | null;
  recovery: Recovery;
  windows: WindowFigures;
  free: Breakdown<FreeUsage>;
}

export async function readPeriod(data: Dataset, selection: Selection, trait: Difference | undefined): Promise<Period> {
  const withTrait = trait && { ...selection, filters: { ...selection.filters, [trait.field]: [trait.value ?? ""] } };
  const [outcomes, atRisk, fates, windowed, free] = await Promise.all([
    truncation(data, selection, UNSPLIT),
    withTrait && truncation(data, withTrait, UNSPLIT),
    recovery(data, selection),
    windowFigures(data, selection),
    freeUsage(data, selection, { groupBy: ["model"], limit: MOST_MODELS }),
  ]);
  return {
    from: selection.from,
    to: selection.to,
    outcomes: outcomes.total,
    at_risk: atRisk ? brokenShare(atRisk.total) : null,
    recovery: fates,
    windows: windowed,
    free,
  };
}

/** The two sides of a fix. One made after the range ended is given as long again, so far as that time has passed. */
export function sidesOf({ from, to }: Span, fixedAt: number, now: number): { before: Span; after: Span } {
  if (fixedAt < to) return { before: { from, to: fixedAt }, after: { from: fixedAt, to } };
  return { before: { from, to }, after: { from: fixedAt, to: Math.max(fixedAt, Math.min(now, fixedAt + to - from)) } };
}
