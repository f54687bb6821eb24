import type { RouteSizes } from "@/lib/queries/sessions/overhead";
import { bytes, decimal } from "@/lib/text/figures";
import { placeName } from "@/lib/text/place";

/** A smaller change in mean overhead between versions is not worth a mention. */
const SMALLEST_CHANGE = 0.05;

/** The change in fixed overhead since the version before, as a share of what it was. */
export function overheadChange({ overhead_bytes: now, previous }: RouteSizes): number {
  const change = now !== null && previous?.overhead_bytes ? now / previous.overhead_bytes - 1 : 0;
  return Math.abs(change) < SMALLEST_CHANGE ? 0 : change;
}

/** The largest rise in fixed overhead as a sentence, if any version brought one. */
export function largestRise(rows: readonly RouteSizes[]): string | undefined {
  const [row] = rows.toSorted((a, b) => overheadChange(b) - overheadChange(a));
  if (!row?.previous || overheadChange(row) <= 0) return undefined;
  const [before, after] = [row.previous.tools_offered, row.tools_offered];
  const toolsDiffer = before !== null && after !== null && decimal(before) !== decimal(after);
  const rise = `Fixed overhead on ${placeName(row)} rose from ${bytes(row.previous.overhead_bytes)} to ${bytes(row.overhead_bytes)}`;
  const version = row.version ? ` in version ${row.version}` : "";
  return `${rise}${version}${toolsDiffer ? `, with ${decimal(after)} tools in place of ${decimal(before)}` : ""}.`;
}
