import { sql } from "@/lib/store/sql";
import type { Dataset, Selection } from "./dataset";
import { brokenRows, IS_RECOVERED, IS_UNDELIVERED } from "./fates";

/** What became of the broken turns. The three parts add up to `broken`. */
export interface Recovery {
  broken: number;
  recovered: number;
  broke_again: number;
  undelivered: number;
}

export async function recovery(data: Dataset, selection: Selection): Promise<Recovery> {
  const rows = brokenRows(data, selection, ["turns"]);
  const answer = await data.engine.query<Omit<Recovery, "broke_again">>(sql`
    SELECT sum(turns) AS broken, sumIf(turns, ${IS_RECOVERED}) AS recovered, sumIf(turns, ${IS_UNDELIVERED}) AS undelivered
    FROM ${rows}`);
  const { broken = 0, recovered = 0, undelivered = 0 } = answer.data[0] ?? {};
  return { broken, recovered, broke_again: broken - recovered - undelivered, undelivered };
}
