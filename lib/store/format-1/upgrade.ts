import { MADE_UP } from "@/lib/records/ids";
import { readRejection } from "@/lib/records/rejection";
import type { Engine } from "../engine";
import { DURABLE } from "../record-tables";
import { shardsOf } from "../shards";
import { EPOCH_MS, identifier, manyTexts, type Sql, sql } from "../sql";

/** Format 1 made an id from the record that it had read, which no later release can work out again. */
export const HAS_FORMAT_1_ID = sql`(startsWith(id, '~') AND NOT startsWith(id, ${MADE_UP}))`;

/** For each service, the time of its last record with such an id. Later lines need no look-up. */
export const CREATE_FORMAT_1_IDS: Sql = sql`CREATE TABLE IF NOT EXISTS format_1_ids (service String, last_ts Int64)
  ENGINE = ReplacingMergeTree(last_ts) ORDER BY service SETTINGS ${DURABLE}`;

const UNHURRIED = sql`SETTINGS max_execution_time = 0`;
const ERRORS_AT_ONCE = 20_000;

/** Writes changed copies that replace their rows. The new revision is what outdates the rollups. */
function rewriteTurns(engine: Engine, changes: Sql, where: Sql): Promise<void> {
  return engine.run(sql`INSERT INTO turns SELECT * REPLACE (${changes}, revision + 1 AS revision)
    FROM (SELECT * FROM turns FINAL WHERE ${where}) ${UNHURRIED}`);
}

/** It read every list and fraction in OTLP protobuf as 0. */
function forgetFalseZeros(engine: Engine): Promise<void> {
  return rewriteTurns(engine, sql`'' AS stop_reason, nullIf(cost_usd, 0) AS cost_usd`, sql`stop_reason = '0'`);
}

/** It did not tell a rejected request from a call that failed, and priced both. */
async function markRejections(engine: Engine): Promise<void> {
  for (let after = ""; ;) {
    const { data } = await engine.query<{ error: string }>(sql`
      SELECT error FROM turns WHERE error > ${after} GROUP BY error ORDER BY error LIMIT ${ERRORS_AT_ONCE} ${UNHURRIED}`);
    const errors = data.map(({ error }) => error);
    const rejections = errors.filter((error) => readRejection(error) !== undefined);
    if (rejections.length > 0) {
      await rewriteTurns(engine, sql`true AS rejected`, sql`NOT rejected AND error IN ${manyTexts(rejections)}`);
    }
    if (errors.length < ERRORS_AT_ONCE) return;
    after = errors.at(-1) ?? "";
  }
}

/** Brings one shard's rows up from format 1, after an upgrade or the restore of an old backup. Safe to repeat. */
export async function upgradeFormat1Rows(engine: Engine): Promise<void> {
  await forgetFalseZeros(engine);
  await markRejections(engine);
  for (const table of ["turns", "events"]) {
    await engine.run(sql`INSERT INTO format_1_ids SELECT service, max(${EPOCH_MS})
      FROM ${identifier(table)} WHERE ${HAS_FORMAT_1_ID} GROUP BY service ${UNHURRIED}`);
  }
}

/** Replicas of format 1 write on while they are being replaced. Their rollups, until swept, show that there were any. */
export async function upgradeLateRows(engine: Engine): Promise<void> {
  for (const shard of shardsOf(engine)) {
    const { data } = await shard.query(sql`SELECT name FROM system.tables
      WHERE database = currentDatabase() AND match(name, '^rollup_.+_pieces$')`);
    if (data.length > 0) await upgradeFormat1Rows(shard);
  }
}
