import { type Cells, spendCells } from "@/lib/exports/cost";
import { csvOf } from "@/lib/exports/tables";
import { makeRow, type StatementRow } from "./rows";
import type { Statement } from "./statement";

/** A line for each row. There is none for the total, so that columns can be summed. */
export function statementCsv({ month, tz, rows }: Statement): AsyncGenerator<string> {
  const toCells = (row: StatementRow): Cells => ({
    month,
    tz,
    provider: row.provider,
    model: row.model,
    ...spendCells(row),
    billed_usd: row.billed_usd,
    billed_with: row.billed_with?.model ?? null,
    ...spendCells(row.previous, "previous_"),
    previous_billed_usd: row.previous.billed_usd,
  });
  async function* pages(): AsyncGenerator<Cells[]> {
    yield rows.map(toCells);
  }
  return csvOf(Object.keys(toCells(makeRow(null, null))), pages());
}
