import type { ModelRef } from "@/lib/pricing/catalogue";
import { MINUTE, type Span } from "@/lib/time/units";
import type { Engine } from "./engine";
import { PartitionCache, type PartitionVersions } from "./partition-cache";
import { type Build, currentBuild, isStillListed, latestBuild, loadBuilds } from "./rollups/built-pieces";
import { guardReads } from "./rollups/guarded-reads";
import type { Rollup } from "./rollups/rollup";
import { PIECES_TABLE } from "./rollups/tables";
import { askEachShard } from "./shards";
import { daysOf, FINGERPRINT_MODULUS, type SpanNode } from "./span-tree";
import { sql } from "./sql";

export interface Day extends SpanNode {
  models: ModelRef[];
}

/** What was stored at one moment, and which of it is rolled up. Every read starts from a new one. */
export interface Snapshot {
  /** A read through it fails if pieces that it may use have been deleted meanwhile. */
  engine: Engine;
  days: readonly Day[];
  /** Changes with any write to `events`. */
  eventParts: string;
  /** The build that rolled up exactly the rows that the node holds, if there is one. */
  buildOf(rollup: Rollup, node: SpanNode): number | undefined;
  /** Whether or not it is up to date. */
  latestBuild(rollup: Rollup, span: Span): Build | undefined;
}

async function loadDays(engine: Engine, partitions: string[]): Promise<Map<string, Day>> {
  // Written in terms of the projection's key, so that the engine reads the projection and not the rows.
  const minute = sql`toStartOfMinute(ts)`;
  const inPartitions = sql`toYYYYMMDD(${minute}) IN ${partitions.map(Number)}`;
  const [minutes, models] = await Promise.all([
    engine.query<{ at: number; rows: number; fingerprint: number }>(sql`
      SELECT toUnixTimestamp(${minute}) AS at, count() AS rows,
        bitAnd(sum(intHash64(revision)), ${FINGERPRINT_MODULUS - 1}) AS fingerprint
      FROM turns WHERE ${inPartitions} GROUP BY ${minute} ORDER BY at`),
    engine.query<ModelRef & { day: number }>(sql`
      SELECT toYYYYMMDD(${minute}) AS day, provider, model
      FROM turns WHERE ${inPartitions} GROUP BY day, provider, model`),
  ]);
  const leaves = minutes.data.map(({ at, rows, fingerprint }) => {
    return { from: at * 1000, to: at * 1000 + MINUTE, rows, fingerprint, children: [] };
  });
  const partitionOf = (day: SpanNode): string => new Date(day.from).toISOString().slice(0, 10).replaceAll("-", "");
  const days = new Map<string, Day>(daysOf(leaves).map((day) => [partitionOf(day), { ...day, models: [] }]));
  for (const { day, provider, model } of models.data) days.get(String(day))?.models.push({ provider, model });
  return days;
}

/** One shard's parts of one partition. */
interface Parts {
  table: string;
  partition_id: string;
  version: string;
}

function versionsOf(parts: readonly Parts[], wanted: string): PartitionVersions {
  const versions = new Map<string, string>();
  for (const { table, partition_id, version } of parts) {
    if (table === wanted) versions.set(partition_id, `${versions.get(partition_id) ?? ""} ${version}`);
  }
  return versions;
}

export function snapshotTaker(engine: Engine): () => Promise<Snapshot> {
  const dayCache = new PartitionCache((partitions) => loadDays(engine, partitions));
  const pieceCache = new PartitionCache((partitions) => loadBuilds(engine, partitions));

  const readParts = (): Promise<Parts[]> =>
    askEachShard<Parts>(
      engine,
      sql`
      SELECT table, partition_id, toString(sum(cityHash64(name))) AS version FROM system.parts
      WHERE database = currentDatabase() AND table IN ${["turns", "events", PIECES_TABLE]} AND active
      GROUP BY table, partition_id`,
    );

  return async () => {
    const takenAt = performance.now();
    const parts = await readParts();
    const [days, pieces] = await Promise.all([
      dayCache.read(versionsOf(parts, "turns")),
      pieceCache.read(versionsOf(parts, PIECES_TABLE)),
    ]);
    return {
      engine: guardReads(engine, takenAt, async () =>
        isStillListed(pieces, await pieceCache.read(versionsOf(await readParts(), PIECES_TABLE))),
      ),
      days: days.sort((a, b) => a.from - b.from),
      eventParts: [...versionsOf(parts, "events")].sort().join(),
      buildOf: (rollup, node) => currentBuild(pieces, rollup, node),
      latestBuild: (rollup, span) => latestBuild(pieces, rollup, span),
    };
  };
}
