import { isAbsent } from "@/lib/records/fields";
import { reachOf, type TurnPiece } from "@/lib/records/pieces";
import type { Turn } from "@/lib/records/types";
import { catchUpWith } from "./clock";
import type { Engine } from "./engine";
import { ofSameService, within } from "./look-up";
import { RECORD_COLUMNS } from "./record-columns";
import { REFUNDED } from "./revision";
import { columns, EPOCH_MS, manyTexts, sql } from "./sql";

const COLUMNS = columns(Object.keys(RECORD_COLUMNS.turns).filter((name) => name !== "ts"));

/** The stored turns that the lines may belong to: by id, or as spans of the same trace. */
export async function turnsRelatedTo(engine: Engine, lines: readonly TurnPiece[]): Promise<Turn[]> {
  const turns = lines.map(({ turn }) => turn);
  const traces = new Set(turns.flatMap((turn) => turn.trace_id ?? []));
  const { data } = await engine.query<Record<string, unknown>>(sql`
    SELECT ${EPOCH_MS} AS at, ${COLUMNS} FROM turns
    PREWHERE ${ofSameService(turns)} AND (id IN ${manyTexts(new Set(turns.map((turn) => turn.id)))}
      ${traces.size > 0 ? sql`OR (pieces != '' AND trace_id IN ${manyTexts(traces)})` : sql``})
    WHERE ${within(lines.map(reachOf))}
    ORDER BY revision DESC LIMIT 1 BY ts, service, id`);
  return data.map(({ at, revision, tags, extra_usage, rejected, ...row }) => {
    // The merged row must replace this one, though another replica's clock may be ahead.
    catchUpWith(Number(revision) % REFUNDED);
    // What a column holds where nothing was said must not outrank a later line.
    const said = {
      extra_usage: Object.keys(extra_usage as object).length > 0 ? extra_usage : undefined,
      rejected: rejected || undefined,
    };
    const present = Object.entries({ ...row, ...said }).filter(([, value]) => !isAbsent(value));
    return { ...Object.fromEntries(present), ts: at, tags: Object.entries(tags as object) } as unknown as Turn;
  });
}
