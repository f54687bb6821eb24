import { PLACE_FIELDS } from "@/lib/queries/findings/series";
import { hull } from "@/lib/queries/findings/spans";
import type { AmongTurns } from "@/lib/queries/findings/turn-sets";
import { worstSessions } from "@/lib/queries/findings/worst-sessions";
import { auditCells } from "@/lib/queries/windows/audit";
import { isCommonFallback } from "@/lib/queries/windows/concerns";
import { greatest } from "@/lib/queries/windows/extremes";
import { type JudgedCell, nameLineage } from "@/lib/queries/windows/judged-cells";
import type { Recoveries, Recovery } from "@/lib/queries/windows/recoveries";
import { type Filters, filtersCovering } from "@/lib/records/dimensions";
import { overlaps } from "@/lib/store/span-tree";
import { count, counted } from "@/lib/text/figures";
import type { Span } from "@/lib/time/units";
import { type Detection, nameOf } from "../detection";
import { barsEvidence } from "../evidence";
import { type Activity, activities, type Facts } from "../facts";
import { toTurnSets } from "../impacts";
import { sumOf } from "../rates";
import { namePlace, type PlacedRow, windowRows } from "../readings";
import { thresholdsFor } from "../thresholds";

/** The cells of one row that mismatched with no recovery between them. */
interface Mismatch {
  cells: JudgedCell[];
  latest: JudgedCell;
  recovery: Recovery | undefined;
}

const spanCell = ({ first_ts, last_ts }: JudgedCell): Span => ({ from: first_ts, to: last_ts + 1 });

function findMismatches(row: readonly JudgedCell[], recoveries: Recoveries): Mismatch[] {
  const found: Mismatch[] = [];
  for (const cell of row.filter(({ mismatched }) => mismatched).sort((a, b) => a.first_ts - b.first_ts)) {
    const [open, recovery] = [found.at(-1), recoveries.get(cell)];
    if (!open || (open.recovery && Math.max(open.recovery.at, open.latest.last_ts) < cell.first_ts)) {
      found.push({ cells: [cell], latest: cell, recovery });
      continue;
    }
    open.cells.push(cell);
    if (cell.last_ts > open.latest.last_ts) open.latest = cell;
    if (open.recovery && (!recovery || recovery.at > open.recovery.at)) open.recovery = recovery;
  }
  return found;
}

/** The times at which a place stopped or began using a wrong window. One episode can end only at one of them. */
function findCuts({ timeline }: Facts, { series }: Activity, runtime: number): number[] {
  const { narrowest, widest } = series;
  const mayUse = (bucket: number): boolean => (narrowest[bucket] ?? 0) <= runtime && runtime <= (widest[bucket] ?? 0);
  return timeline.starts.filter((_, bucket) => bucket > 0 && mayUse(bucket) !== mayUse(bucket - 1));
}

/** The wrong windows select its turns, unless other instances or versions rightly ran on the same meanwhile. */
function selectTurns(
  cells: readonly JudgedCell[],
  row: readonly JudgedCell[],
  span: Span,
): { turnCount: AmongTurns; narrowedTo?: Filters } {
  const windows = [...new Set(cells.map(({ runtime }) => runtime ?? 0))].sort((a, b) => a - b);
  const isShared = row.some(
    (cell) => !cell.mismatched && windows.includes(cell.runtime ?? 0) && overlaps(spanCell(cell), span),
  );
  const { model } = cells[0] ?? { model: "" };
  const narrowedTo = {
    ...(isShared && filtersCovering(cells, ["instance", "version"])),
    ...(model !== "" && cells.some((cell) => cell.lacksModel) && { model: [model, ""] }),
  };
  return { turnCount: { among: "turns", readings: true, context_windows: windows }, narrowedTo };
}

function advise(row: PlacedRow, runtime: number, declared: number): string {
  const restart = row.restart_pending ? " A config change is waiting for a restart." : "";
  if (runtime > declared) {
    return `Contexts may grow past ${count(declared)} tokens without being compacted, so overflow errors lie ahead. Make this route use the declared window.${restart}`;
  }
  const cause = isCommonFallback(runtime)
    ? `${count(runtime)} is a common fallback, so a look-up has probably failed: check the provider and model name that this route looks its window up by.`
    : "Find where this route gets its window, and make it read the declared one.";
  return `History is compacted far earlier than it need be. ${cause}${restart}`;
}

function describe(
  facts: Facts,
  row: PlacedRow,
  activity: Activity | undefined,
  all: readonly JudgedCell[],
  mismatch: Mismatch,
): Detection & { turnCount: AmongTurns } {
  const { cells, latest, recovery } = mismatch;
  const [{ place }, runtime, declared] = [row, latest.runtime ?? 0, latest.declared ?? 0];
  const span = hull(cells.map(spanCell));
  const during = all.filter((cell) => overlaps(spanCell(cell), span));
  const [wrong, fleet] = [cells, during].map((some) => new Set(some.map(({ instance }) => instance)).size);
  const extent = fleet && fleet > 1 ? `, on ${count(wrong)} of ${counted(fleet, "instance")}` : "";
  const harm = activity?.faults.filter(
    ({ cause, last_ts }) => ["overflow", "window"].includes(cause) && last_ts >= span.from,
  );
  const isBreaking =
    sumOf(harm ?? [], (fault) => fault.undelivered) >= thresholdsFor(facts.thresholds, place.service).least_turns;
  const since = recovery?.proof.declared
    ? `then matched the declared ${count(recovery.proof.declared)}`
    : "then had none declared";
  const turns = sumOf(cells, (cell) => cell.turns);
  return {
    spans: [span],
    firstSeen: span.from,
    lastSeen: span.to - 1,
    began: span.from < (facts.timeline.starts[1] ?? 0) ? null : span.from,
    reopened: false,
    resolvedAt: recovery?.at ?? null,
    kind: "window_mismatch",
    where: { ...place, provider: row.provider ?? "" },
    ...selectTurns(cells, all, span),
    severity: recovery ? "info" : isBreaking ? "critical" : "warning",
    title: recovery
      ? [
          `${nameOf(place)} ran on a window of ${count(runtime)} tokens for `,
          { figure: "turns", one: "turn" },
          `, and ${since}.`,
        ]
      : `${nameOf(place)} declares a window of ${count(declared)} tokens but runs on ${count(runtime)}${extent}.`,
    advice: recovery
      ? "Nothing more is needed. Turns that arrive late from before the fix do not reopen it."
      : advise(row, runtime, declared),
    evidence: barsEvidence("The window as declared, used and proven", "tokens", [
      ["Declared", declared],
      [recovery ? "Used until the fix" : "Used at run time", runtime, true],
      ["Peak context", greatest(cells, "peak_context")],
      ["Largest accepted upstream", row.largest_accepted],
    ]),
    impact: { turns },
  };
}

/** A route runs on another window than the one its process declared. */
export async function windowMismatch(facts: Facts): Promise<Detection[]> {
  const { data, timeline, thresholds, now } = facts;
  const [all, everywhere] = await Promise.all([facts.read(windowRows), facts.read(activities)]);
  const byPlace = new Map(everywhere.map((activity) => [namePlace(activity.place), activity]));
  const rows = all
    .filter((row) => row.mismatched_turns > 0)
    .map((row) => {
      const names = new Set([row.place, { ...row.place, model: "" }].map(namePlace));
      return { row, places: [...names].flatMap((name) => byPlace.get(name) ?? []) };
    });
  if (rows.length === 0) return [];

  // The rows say where. Only those routes are read again, with the week before, to tell their episodes apart.
  const routes = filtersCovering(
    rows.map(({ row }) => row.place),
    PLACE_FIELDS.filter((name) => name !== "model"),
  );
  const cuts = rows.flatMap(({ row, places }) =>
    places.flatMap((each) => findCuts(facts, each, row.evidence.mismatched_runtime ?? 0)),
  );
  const selection = { from: timeline.from, to: timeline.to, filters: { ...timeline.filters, ...routes } };
  const { cells, recoveries } = await auditCells(data, selection, now, { cuts });
  const lineages = Map.groupBy(cells, nameLineage);

  const found = rows.flatMap(({ row, places }) => {
    const own =
      lineages
        .get(nameLineage(row.place))
        ?.filter((cell) => cell.model === row.place.model && cell.provider === (row.provider ?? "")) ?? [];
    return findMismatches(own, recoveries)
      .map((mismatch, index) => ({ ...describe(facts, row, places[0], own, mismatch), reopened: index > 0, places }))
      .filter(({ resolvedAt }) => (resolvedAt ?? timeline.to) >= timeline.range.from);
  });
  const sets = found.flatMap((each) => toTurnSets({ ...each, limits: thresholds, span: hull(each.spans) }));
  const sessions = await worstSessions(data, timeline.filters, sets);
  return found.map(({ places: _places, ...detection }, index) => ({ ...detection, sessions: sessions[index] }));
}
