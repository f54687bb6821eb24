import { DAY, iso } from "@/lib/time/units";
import { countExpiredRecords, removeExpiredRecords } from "./billing/remove";
import type { Engine } from "./engine";
import { deletePieces, outdatedPieces } from "./rollups/outdated";
import { IS_TURN } from "./rollups/turn-facts";
import { askEachShard, deleteRows, onEachShard } from "./shards";
import { EPOCH_MS, instant, type Sql, sql } from "./sql";
import type { Store } from "./store";

/** What lies before a UTC midnight and may be removed. */
export interface Expired {
  turns: number;
  context_readings: number;
  compactions: number;
  /** Refunds and charges. */
  billing_records: number;
  /** The time of the oldest turn or reading. */
  oldest: string | null;
  /** Of raw turns; their rollups go too. */
  bytes: number;
}

/** Startups, configs and markers stay. They are few, and one of any age can govern or explain a turn that is kept. */
function expiredEvents(before: number): Sql {
  return sql`type = 'compaction' AND ts < ${instant(before)}`;
}

function daysBefore(engine: Engine, before: number): Promise<{ day: string; bytes: number }[]> {
  return askEachShard(
    engine,
    sql`SELECT partition_id AS day, sum(bytes_on_disk) AS bytes FROM system.parts
      WHERE database = currentDatabase() AND table = 'turns' AND active AND partition <= ${iso(before - DAY).slice(0, 10)}
      GROUP BY day ORDER BY day`,
  );
}

async function countCompactions(engine: Engine, before: number): Promise<number> {
  const { data } = await engine.query<{ rows: number }>(
    sql`SELECT count() AS rows FROM events FINAL WHERE ${expiredEvents(before)}`,
  );
  return data[0]?.rows ?? 0;
}

export async function countExpired(engine: Engine, before: number): Promise<Expired> {
  const [{ data }, compactions, billing_records, days] = await Promise.all([
    engine.query<{ readings: number; turns: number; oldest: number }>(sql`
      SELECT countIf(type = 'context') AS readings, countIf(${IS_TURN}) AS turns, min(${EPOCH_MS}) AS oldest
      FROM turns FINAL WHERE ts < ${instant(before)}`),
    countCompactions(engine, before),
    countExpiredRecords(engine, before),
    daysBefore(engine, before),
  ]);
  const { readings = 0, turns = 0, oldest = 0 } = data[0] ?? {};
  const bytes = days.reduce((sum, day) => sum + day.bytes, 0);
  return {
    turns,
    context_readings: readings,
    compactions,
    billing_records,
    oldest: turns + readings > 0 ? iso(oldest) : null,
    bytes,
  };
}

/** Removes what `countExpired` counts. Days of turns go whole, which rewrites nothing and so needs no free space. */
export async function removeExpired({ engine, billing }: Store, before: number): Promise<void> {
  for (const day of new Set((await daysBefore(engine, before)).map(({ day }) => day))) {
    await onEachShard(engine, sql`ALTER TABLE turns DROP PARTITION ID ${day} SETTINGS max_partition_size_to_drop = 0`);
  }
  if ((await countCompactions(engine, before)) > 0) await deleteRows(engine, "events", expiredEvents(before));
  await billing.alone(() => removeExpiredRecords(engine, before));
}

/** Removes the rollups of spans that no longer hold a turn. */
export async function removeOrphanPieces(store: Store): Promise<void> {
  const outdated = await outdatedPieces(store);
  await deletePieces(
    store,
    outdated.filter(({ orphan }) => orphan),
  );
}
