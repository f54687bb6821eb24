import type { Engine } from "../engine";
import { deleteRows, onEachShard } from "../shards";
import { EPOCH_MS, manyTexts, type Sql, sql } from "../sql";
import { BILLING_TABLE, IS_PLAN, MATCHED_REQUESTS } from "./table";

// A record goes with the action that it matched. Left behind, it would pass to another action with the same id.

/** The engine keeps the text of every delete on disk, so records go by a digest. */
const KEY_DIGEST = sql`hex(sipHash128(service, request_id, turn_id, user, env, ${EPOCH_MS}, kind))`;

/** Digests of the records that name a user, or matched one of their actions. `isTheirs` is about `service` and `user`. */
export async function findRecordsOfUser(engine: Engine, isTheirs: Sql): Promise<string[]> {
  const { data: some } = await engine.query(sql`SELECT 1 FROM billing_records LIMIT 1`);
  if (some.length === 0) return [];
  const theirTurns = sql`SELECT toString(service), ${EPOCH_MS}, arrayJoin([id, request_id]) FROM turns WHERE ${isTheirs}`;
  const { data } = await engine.query<{ key: string }>(sql`
    SELECT DISTINCT ${KEY_DIGEST} AS key FROM billing_records FINAL
    ARRAY JOIN arrayFilter(name -> name != '', arrayConcat([request_id, turn_id, user], ${MATCHED_REQUESTS})) AS name
    WHERE ${isTheirs} OR (user = '' AND (toString(service), toInt64(ifNull(matched_ts, 0)), name) IN (${theirTurns}))
    SETTINGS max_execution_time = 0`);
  return data.map(({ key }) => key);
}

export async function removeRecordsOfUser(engine: Engine, isTheirs: Sql): Promise<void> {
  const keys = await findRecordsOfUser(engine, isTheirs);
  if (keys.length > 0) await deleteRows(engine, BILLING_TABLE, sql`${KEY_DIGEST} IN ${manyTexts(keys)}`);
}

/** Plans stay, since one of any age can label a turn that is kept. */
function isExpired(before: number): Sql {
  return sql`NOT ${IS_PLAN} AND ifNull(matched_ts, toFloat64(${EPOCH_MS})) < ${before}`;
}

export async function countExpiredRecords(engine: Engine, before: number): Promise<number> {
  const { data } = await engine.query<{ rows: number }>(
    sql`SELECT count() AS rows FROM billing_records FINAL WHERE ${isExpired(before)}`,
  );
  return data[0]?.rows ?? 0;
}

export async function removeExpiredRecords(engine: Engine, before: number): Promise<void> {
  if ((await countExpiredRecords(engine, before)) === 0) return;
  // Or a record's earlier copy, from before it matched, would come back in its place.
  await onEachShard(
    engine,
    sql`OPTIMIZE TABLE billing_records FINAL SETTINGS optimize_skip_merged_partitions = 1, max_execution_time = 0`,
  );
  await deleteRows(engine, BILLING_TABLE, isExpired(before));
}
