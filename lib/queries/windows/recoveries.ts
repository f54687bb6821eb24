import { countUntil, coversModel, type Declarations, ONE_START } from "@/lib/records/declarations";
import { partitionPoint } from "@/lib/records/partition-point";
import { MINUTE } from "@/lib/time/units";
import { CLOCK_SLACK } from "../findings/series";
import { greatest, least } from "./extremes";
import { type Judged, type JudgedCell, nameLineage } from "./judged-cells";

/** One good turn does not clear a mismatch this recent, since it may come from another instance. */
const STILL_OPEN = 15 * MINUTE;

/** Beside a newly started instance, one that has missed this many of its usual turns has been replaced. */
const MISSED_TURNS = 3;

export interface Recovery {
  at: number;
  /** The newest healthy cell that shows it. */
  proof: JudgedCell;
}

/** By the cell that mismatched. One that is absent has not been seen to end. */
export type Recoveries = ReadonlyMap<JudgedCell, Recovery>;

/** When a cell's last turn was really made, if its sender's clock is fast. */
export function lastMade({ last_ts, confirmed_ts }: JudgedCell): number {
  return Math.min(last_ts, confirmed_ts + CLOCK_SLACK);
}

const firstTurn = (cells: readonly JudgedCell[]): number => least(cells, "first_ts") ?? 0;
const lastTurn = (cells: readonly JudgedCell[]): number => greatest(cells, "last_ts") ?? 0;

/** Of the healthy cells that rank above `bound`, the recovery that their turns after `time` show. */
type Search = (bound: number, time: number) => Recovery | undefined;

/** Sorts once, since a fleet can have thousands of cells on either side. */
function prepareSearch(healthy: readonly JudgedCell[], rank: (cell: JudgedCell) => number): Search {
  const ranked = healthy.map((cell) => ({
    rank: rank(cell),
    proof: cell,
    first: Math.min(cell.first_ts, lastMade(cell)),
  }));
  // Each entry comes to stand for itself and all that rank above it.
  for (const [index, entry] of ranked.sort((a, b) => b.rank - a.rank).entries()) {
    const above = ranked[index - 1] ?? entry;
    entry.first = Math.min(entry.first, above.first);
    if (lastMade(above.proof) > lastMade(entry.proof)) entry.proof = above.proof;
  }
  return (bound, time) => {
    const found = ranked[partitionPoint(ranked, (entry) => entry.rank > bound) - 1];
    return found && lastMade(found.proof) > time
      ? { at: Math.max(found.first, time + 1), proof: found.proof }
      : undefined;
  };
}

/** After when a healthy turn clears a cell: its process's next start, as whatever version, or else a while later. */
function findClearingTime(cell: JudgedCell, declarations: Declarations): number {
  const history = declarations.ofProcess(cell);
  let next = countUntil(history, cell.last_ts);
  for (let line = history[next]; line && line.ts <= cell.last_ts + STILL_OPEN; line = history[++next]) {
    if (line.type === "startup" && coversModel(line, cell.model)) return lastMade(cell) + line.ts - cell.last_ts - 1;
  }
  return lastMade(cell) + STILL_OPEN;
}

/** Gives, for the cells of one instance, the healthy turns of a newer instance that took its place. */
function prepareReplacements(
  healthy: readonly JudgedCell[],
  lineage: readonly JudgedCell[],
  declarations: Declarations,
): (own: readonly JudgedCell[]) => (Recovery | undefined)[] {
  const firstTurns = new Map<string, number>();
  for (const { instance, first_ts } of lineage) {
    firstTurns.set(instance, Math.min(firstTurns.get(instance) ?? first_ts, first_ts));
  }
  const named = healthy.filter(({ instance }) => instance !== "");
  const starts = new Map(named.map((cell) => [cell, declarations.firstOwnStart(cell)]));
  const born = (cell: JudgedCell): number =>
    Math.min(firstTurns.get(cell.instance) ?? 0, starts.get(cell)?.ts ?? Number.POSITIVE_INFINITY);
  const amongAll = prepareSearch(named, born);
  const amongStarted = prepareSearch(
    named.filter((cell) => starts.get(cell)),
    born,
  );
  return (own) => {
    const [first, last] = [firstTurn(own), lastTurn(own)];
    const turns = own.reduce((sum, cell) => sum + cell.turns, 0);
    const wait =
      turns > 1 ? Math.min(STILL_OPEN, Math.floor((MISSED_TURNS * (last - first)) / (turns - 1))) : STILL_OPEN;
    // In a rolling update the new one starts a little before the old one stops.
    const bound = Math.max(first, last - ONE_START);
    return [amongStarted(bound, last + wait), amongAll(bound, last + STILL_OPEN)];
  };
}

/** The declared cells of the rows that began as this one ended: its model under another name or provider. */
function findSuccessors(row: readonly JudgedCell[], rows: readonly JudgedCell[][]): JudgedCell[] {
  const [first, last] = [firstTurn(row), lastTurn(row)];
  const later = rows.filter((other) => firstTurn(other) > first && firstTurn(other) >= last - ONE_START);
  return later.flat().filter(({ declared }) => declared !== null);
}

function combine(found: readonly (Recovery | undefined)[]): Recovery | undefined {
  const all = found.filter((recovery) => recovery !== undefined);
  const [newest] = all.toSorted((a, b) => lastMade(b.proof) - lastMade(a.proof));
  return newest && { at: Math.min(...all.map(({ at }) => at)), proof: newest.proof };
}

/** When each mismatch ended. Turns dated from `future` on show nothing, nor with `byInstance` do an old colleague's. */
export function findRecoveries({ cells, declarations }: Judged, future: number, byInstance: boolean): Recoveries {
  const recoveries = new Map<JudgedCell, Recovery>();
  const isHealthy = (cell: JudgedCell): boolean => cell.runtime !== null && !cell.mismatched && cell.last_ts < future;
  const team = ({ instance }: JudgedCell): string => (byInstance ? instance : "");
  for (const lineage of Map.groupBy(cells, nameLineage).values()) {
    const rows = [...Map.groupBy(lineage, ({ provider, model }) => JSON.stringify([provider, model])).values()];
    for (const row of rows.filter((each) => each.some((cell) => cell.mismatched))) {
      const healthy = [...row, ...findSuccessors(row, rows)].filter(isHealthy);
      const teams = new Map([...Map.groupBy(healthy, team)].map(([name, own]) => [name, prepareSearch(own, lastMade)]));
      const findReplacements = prepareReplacements(healthy, lineage, declarations);
      for (const [instance, own] of Map.groupBy(row, (cell) => cell.instance)) {
        const replacements = instance ? findReplacements(own) : [];
        for (const cell of own.filter(({ mismatched }) => mismatched)) {
          const time = findClearingTime(cell, declarations);
          const recovery = combine([teams.get(team(cell))?.(time, time), ...replacements]);
          if (recovery) recoveries.set(cell, recovery);
        }
      }
    }
  }
  return recoveries;
}
