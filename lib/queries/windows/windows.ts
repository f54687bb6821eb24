import type { Dataset, Selection } from "../dataset";
import { type JudgedCell, judgedCells } from "./judged-cells";
import { combinedProof, upstreamProof } from "./proof";
import { WINDOW_STATUSES, type WindowRow, windowRow } from "./row";

/** The declared window against the one used: a row for each env, service, route, provider and model, worst first. */
export async function windows(data: Dataset, selection: Selection, byInstance: boolean): Promise<WindowRow[]> {
  const [{ cells, declarations }, proofOf] = await Promise.all([
    judgedCells(data, selection, byInstance),
    upstreamProof(data, selection),
  ]);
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
      const { provider, model, instance } = rowCells[0];
      const row = windowRow(rowCells, declarations, provider ? proofOf(provider, model) : combinedProof(rowCells));
      return byInstance ? { ...row, instance: instance || null } : row;
    })
    .sort((a, b) => rank(a) - rank(b) || b.mismatched_turns - a.mismatched_turns || b.turns - a.turns);
}
