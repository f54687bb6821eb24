import { badParameter } from "@/lib/failure";
import {
  countUntil,
  coversModel,
  type Declaration,
  type Declarations,
  inForce,
  mismatches,
  type Place,
} from "@/lib/records/declarations";
import { modelKey } from "@/lib/records/model-name";
import { count } from "@/lib/text/figures";
import type { Dataset, Selection } from "../dataset";
import { type Cell, type CellKey, COARSE, FINE, ROW, readCells } from "./cells";
import { type DeclaredValue, declarationsOf, declaredValues } from "./declared";

/** A cell whose turns all mismatch, or none does. `declared` is that of its last turn. */
export interface JudgedCell extends Cell {
  declared: number | null;
  /** The record that `declared` came from, unless the turn gave its own. */
  startup: Declaration | undefined;
  mismatched: boolean;
  /** Its records name no model, so `model` is that of their startup, if any. */
  lacksModel: boolean;
}

/** Tells whether a cell's turns could differ in their verdict. A healthy fleet is never read instance by instance. */
function prepareCloserLook(values: readonly DeclaredValue[]): (cell: Cell) => boolean {
  const byPath = Map.groupBy(values, ({ service, env, route }) => JSON.stringify([service, env, route]));
  return (cell) => {
    const mayDiffer = (value: DeclaredValue): boolean =>
      value.type === "config" || (mismatches(cell.runtime, value.context_window) && coversModel(value, cell.model));
    const paths = [cell.env, ""].flatMap((env) => [cell.route, ""].map((route) => [cell.service, env, route]));
    return (
      mismatches(cell.runtime, cell.own_declared) ||
      paths.some((path) => byPath.get(JSON.stringify(path))?.some(mayDiffer))
    );
  };
}

/** Gives the verdict on a turn of this cell at any time. */
export function judgeOf(
  cell: Place & Pick<Cell, "runtime" | "own_declared">,
  declarations: Declarations,
): (ts: number) => Pick<JudgedCell, "model" | "declared" | "startup" | "mismatched"> {
  const lenders = cell.model === "" ? declarations.namingModel(cell) : [];
  const startupsByModel = new Map<string, readonly Declaration[]>();
  return (ts) => {
    const model = cell.model || (lenders[countUntil(lenders, ts) - 1]?.model ?? "");
    const startups = startupsByModel.get(model) ?? declarations.startupsFor({ ...cell, model }, "context_window");
    startupsByModel.set(model, startups);
    const startup = cell.own_declared === null ? inForce(startups, ts) : undefined;
    const declared = cell.own_declared ?? startup?.context_window ?? null;
    return { model, declared, startup, mismatched: mismatches(cell.runtime, declared) };
  };
}

/** The times within a cell at which its model or its verdict changes. */
function changesWithin(cell: Cell, declarations: Declarations): number[] {
  if (cell.first_ts === cell.last_ts) return [];
  const history = declarations.ofProcess(cell);
  const judge = judgeOf(cell, declarations);
  const changes: number[] = [];
  let before = judge(cell.first_ts);
  for (const { ts } of history.slice(countUntil(history, cell.first_ts), countUntil(history, cell.last_ts))) {
    const after = judge(ts);
    if (after.mismatched !== before.mismatched || after.model !== before.model) changes.push(ts);
    before = after;
  }
  return changes;
}

/** Each is judged in memory, and a month of a large fleet has ten times as many. */
const MOST_INSTANCE_ROWS = 50_000;

async function refuseTooManyInstances(data: Dataset, selection: Selection): Promise<void> {
  const cells = await readCells(data, selection, { keys: COARSE });
  const fleets = new Map(cells.map((cell) => [JSON.stringify(ROW.map((key) => cell[key])), cell.fleet ?? 0]));
  const rows = [...fleets.values()].reduce((sum, fleet) => sum + fleet, 0);
  if (rows <= MOST_INSTANCE_ROWS) return;
  throw badParameter(
    "group_by",
    `instance gives ${count(rows)} rows, and the limit is ${count(MOST_INSTANCE_ROWS)}; choose a shorter range or one service`,
  );
}

/** Names a route and a model, however that is spelled and whoever serves it. A fix may change both. */
export function nameLineage({ env, service, route, model }: Pick<Cell, "env" | "service" | "route" | "model">): string {
  return JSON.stringify([env, service, route, modelKey(model)]);
}

export interface Judged {
  cells: JudgedCell[];
  declarations: Declarations;
}

export interface CellSplit {
  byInstance?: boolean;
  /** No cell has turns on both sides of one of these times. */
  cuts?: readonly number[];
}

/** Reads coarsely, then by instance where a mismatch is possible, then by time where a startup changed the verdict. */
export async function judgedCells(
  data: Dataset,
  selection: Selection,
  { byInstance = false, cuts = [] }: CellSplit = {},
): Promise<Judged> {
  if (byInstance) await refuseTooManyInstances(data, selection);
  const keys: readonly CellKey[] = byInstance ? [...COARSE, "instance"] : COARSE;
  const [coarse, values] = await Promise.all([
    readCells(data, selection, { keys, cuts }),
    declaredValues(data, selection.to),
  ]);
  // A reading with no model may join any row of its route, whose instances must then be known by name.
  const routeOf = ({ env, service, route }: Cell): string => JSON.stringify([env, service, route]);
  const borrowing = new Set(coarse.filter((cell) => cell.model === "").map(routeOf));
  // So must the healthy instances beside a mismatch, since one of them may have replaced it.
  const lineages = new Set(coarse.filter(prepareCloserLook(values)).map(nameLineage));
  const doubtful = new Set(coarse.filter((cell) => borrowing.has(routeOf(cell)) || lineages.has(nameLineage(cell))));

  const fine = await readCells(data, selection, { keys: FINE, among: { keys, cells: [...doubtful] }, cuts });
  const declarations = await declarationsOf(data, [...coarse, ...fine], selection.to);

  const changing = new Map(
    fine.map((cell) => [cell, changesWithin(cell, declarations)] as const).filter(([, changes]) => changes.length > 0),
  );
  const split = await readCells(data, selection, {
    keys: FINE,
    among: { keys: FINE, cells: [...changing.keys()] },
    cuts: [...cuts, ...[...changing.values()].flat()],
  });
  const nameCell = (cell: Cell): string => JSON.stringify(FINE.map((key) => cell[key]));
  const reread = new Set([...changing.keys()].map(nameCell));

  const cells = [
    ...coarse.filter((cell) => !doubtful.has(cell)),
    ...fine.filter((cell) => reread.size === 0 || !reread.has(nameCell(cell))),
    ...split,
  ]
    .map((cell) => Object.assign(cell, { lacksModel: cell.model === "" }, judgeOf(cell, declarations)(cell.last_ts)))
    .filter((cell) => selection.filters.model?.includes(cell.model) ?? true);
  return { cells, declarations };
}
