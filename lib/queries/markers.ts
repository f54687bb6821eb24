import { entriesOf } from "@/lib/records/dimensions";
import { DEFAULT_SERVICE } from "@/lib/records/types";
import { TOTALS } from "@/lib/store/rollups/definitions";
import { keeps, rowsOf } from "@/lib/store/rollups/rows";
import { allOf, during, EPOCH_MS, identifier, sql } from "@/lib/store/sql";
import type { Dataset, Selection } from "./dataset";

const MOST_MARKERS = 100;
const SCOPES: readonly string[] = ["env", "service", "route", "instance"];

export interface Marker {
  ts: number;
  title: string;
  service: string;
}

/** The latest markers in range, oldest first. One is hidden only by a filter that rules out a place it names, or all its service's turns. */
export async function markers(data: Dataset, selection: Selection): Promise<Marker[]> {
  const inScope = entriesOf(selection.filters)
    .filter(([name]) => SCOPES.includes(name))
    .map(([name, values]) => sql`${identifier(name)} IN ${[...values, name === "service" ? DEFAULT_SERVICE : ""]}`);
  const narrowsServices = entriesOf(selection.filters).some(([name]) => ["provider", "model"].includes(name));
  if (narrowsServices && keeps(TOTALS, selection, {})) {
    const services = rowsOf(data, TOTALS, selection, ["service"]);
    inScope.push(sql`service = ${DEFAULT_SERVICE} OR service GLOBAL IN (SELECT service FROM ${services})`);
  }
  const answer = await data.engine.query<Marker>(sql`
    SELECT ${EPOCH_MS} AS ts, title, service FROM events FINAL
    WHERE ${allOf([sql`type = 'marker'`, during(selection), ...inScope])} ORDER BY ts DESC LIMIT ${MOST_MARKERS}`);
  return answer.data.reverse();
}
