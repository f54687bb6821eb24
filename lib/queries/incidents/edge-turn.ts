import type { Outcome } from "@/lib/records/outcome";
import { matching } from "@/lib/store/filters";
import { IS_BROKEN, IS_TURN } from "@/lib/store/rollups/turn-facts";
import { allOf, during, EPOCH_MS, sql } from "@/lib/store/sql";
import type { Dataset, Selection } from "../dataset";

export interface EdgeTurn {
  ts: number;
  service: string;
  route: string;
  model: string;
  outcome: Outcome;
  output_tokens: number | null;
}

/** The first or last broken turn. It reads raw rows, so give it a short range. */
export async function edgeTurn(data: Dataset, selection: Selection, edge: "first" | "last"): Promise<EdgeTurn | null> {
  const answer = await data.engine.query<EdgeTurn>(sql`
    SELECT ${EPOCH_MS} AS ts, service, route, model, outcome, output_tokens FROM turns FINAL
    WHERE ${allOf([during(selection), IS_TURN, IS_BROKEN, matching(selection.filters)])}
    ORDER BY ts ${edge === "first" ? sql`ASC` : sql`DESC`}, service, id LIMIT 1`);
  return answer.data[0] ?? null;
}
