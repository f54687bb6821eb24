import { entriesOf } from "@/lib/records/dimensions";
import type { Dataset, Selection } from "../dataset";
import { auditCells } from "./audit";
import type { JudgedCell } from "./judged-cells";
import { combinedProof, proofByUpstream, readProofs } from "./proof";
import { WINDOW_STATUSES, type WindowRow, windowRow } from "./row";

// One page may ask twice, for its findings and for the audit itself.
const answers = new WeakMap<Dataset, Map<string, Promise<readonly WindowRow[]>>>();

/** The declared window against the one used: a row for each env, service, route, provider and model, worst first. */
export function windows(
  data: Dataset,
  selection: Selection,
  byInstance: boolean,
  now: number = Date.now(),
): Promise<readonly WindowRow[]> {
  const known = answers.get(data) ?? new Map();
  const question = JSON.stringify([selection.from, selection.to, selection.filters, byInstance]);
  answers.set(data, known);
  if (!known.has(question)) known.set(question, readWindows(data, selection, byInstance, now));
  return known.get(question);
}

async function readWindows(
  data: Dataset,
  selection: Selection,
  byInstance: boolean,
  now: number,
): Promise<WindowRow[]> {
  const filtered = entriesOf(selection.filters).length > 0;
  const [{ cells, declarations, recoveries }, unfilteredProofs] = await Promise.all([
    auditCells(data, selection, now, { byInstance }),
    filtered ? readProofs(data, selection) : undefined,
  ]);
  const proofOf = proofByUpstream(unfilteredProofs ?? cells);
  const byRow = new Map<string, [JudgedCell, ...JudgedCell[]]>();
  for (const cell of cells) {
    const key = JSON.stringify([
      cell.service,
      cell.route,
      cell.model,
      cell.env,
      cell.provider,
      byInstance && cell.instance,
    ]);
    if (!byRow.get(key)?.push(cell)) byRow.set(key, [cell]);
  }
  const rank = (row: WindowRow): number => WINDOW_STATUSES.indexOf(row.status);
  return [...byRow]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, rowCells]) => {
      const [first] = rowCells;
      // A reading can prove a limit too, and the upstream's proofs may be of turns alone.
      const row = windowRow(
        rowCells,
        declarations,
        recoveries,
        combinedProof(first.provider ? [proofOf(first), ...rowCells] : rowCells),
      );
      if (byInstance) row.instance = first.instance || null;
      return row;
    })
    .sort((a, b) => rank(a) - rank(b) || b.mismatched_turns - a.mismatched_turns || b.turns - a.turns);
}
