import type { Dataset } from "../dataset";
import { judgedCells } from "../windows/judged-cells";
import type { SessionPlace } from "./locate";

/** The calls of a session that ran on another window than was declared, with the windows of the last of them. */
export interface Mismatch {
  calls: number;
  runtime: number | null;
  declared: number | null;
}

/** Over the whole session, however many calls it has. */
export async function readMismatch(
  data: Dataset,
  { service, session, from, to }: SessionPlace,
): Promise<Mismatch | undefined> {
  const { cells } = await judgedCells(data, { from, to, filters: { service: [service], session: [session] } });
  const mismatched = cells.filter((cell) => cell.mismatched).sort((a, b) => b.last_ts - a.last_ts);
  const calls = mismatched.reduce((sum, cell) => sum + cell.turns, 0);
  return mismatched[0] && { calls, runtime: mismatched[0].runtime, declared: mismatched[0].declared };
}
