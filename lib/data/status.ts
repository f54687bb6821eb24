import { type JobStatus, readJobStatus } from "@/lib/findings/episodes/job-status";
import { type DayUse, type Disk, disksOf, sizeByDay, sizeByTable, type TableUse } from "@/lib/queries/disk-use";
import { type IngestLag, ingestLag } from "@/lib/queries/ingest-lag";
import type { App } from "@/lib/server/app";
import { settingsBytes } from "@/lib/server/settings-bytes";
import type { Damage } from "@/lib/store/damage";
import { staleNodes } from "@/lib/store/rollups/builder";
import { HOUR, MINUTE } from "@/lib/time/units";
import { version } from "@/package.json";
import { readDamage } from "./damage";
import { describeDamage } from "./damage-words";
import { type Growth, growthOf } from "./growth";
import { timeOf } from "./milestones";
import { type Retention, readRetention } from "./retention";

const LAG_PERIOD = 15 * MINUTE;

export interface Status {
  release: string;
  stores: { records: "embedded" | "server" | "cluster"; settings: "sqlite" | "postgresql" };
  /** Of the replica that answered. */
  process: { uptime_ms: number; memory_bytes: number };
  disk: { used_bytes: number; settings_bytes: number; tables: TableUse[]; days: DayUse[]; volumes: Disk[] };
  growth: Growth | null;
  /** Over the last `period_ms`. */
  ingest_lag: IngestLag & { period_ms: number };
  /** Finished hours that are read from raw rows for now: slower, and just as exact. */
  hours_to_roll_up: number;
  /** Files that were set aside, and in words what they cost and what to do. */
  damage: Damage[];
  damage_notice: string | null;
  findings: JobStatus;
  retention: Retention;
  last_backup: string | null;
}

/** Rows are spread evenly over shards, so the room that counts is the least that any has. */
export function usableBytes(volumes: readonly Disk[]): number {
  return volumes.length * Math.min(...volumes.map((volume) => volume.free_bytes));
}

export async function readStatus(app: App, now: number): Promise<Status> {
  const { store, settings, config } = app;
  const [tables, days, volumes, lag, snapshot, settings_bytes, retention, backup, findings, damage] = await Promise.all(
    [
      sizeByTable(store.engine),
      sizeByDay(store.engine),
      disksOf(store.engine),
      ingestLag(store.engine, now - LAG_PERIOD),
      store.snapshot(),
      settingsBytes(config, settings),
      readRetention(settings, now),
      timeOf(settings, "backup"),
      readJobStatus(app, now),
      readDamage(app),
    ],
  );
  const used_bytes = tables.reduce((sum, { bytes }) => sum + bytes, settings_bytes);
  return {
    release: version,
    stores: {
      records: config.clickhouseCluster ? "cluster" : config.clickhouseUrl ? "server" : "embedded",
      settings: config.databaseUrl ? "postgresql" : "sqlite",
    },
    process: { uptime_ms: Math.round(1000 * process.uptime()), memory_bytes: process.memoryUsage.rss() },
    disk: { used_bytes, settings_bytes, tables, days, volumes },
    growth: growthOf({ days, tables, freeBytes: usableBytes(volumes) }, retention.days, now),
    ingest_lag: { period_ms: LAG_PERIOD, ...lag },
    hours_to_roll_up: staleNodes(snapshot, HOUR, now).length,
    damage,
    damage_notice: damage.length > 0 ? describeDamage(damage) : null,
    findings,
    retention,
    last_backup: backup?.toISOString() ?? null,
  };
}
