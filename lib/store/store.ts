import type { Turn } from "@/lib/records/types";
import { BillingStore } from "./billing/billing";
import { unlistDamagedPieces } from "./damage";
import type { Engine } from "./engine";
import { Format1Resends } from "./format-1/resends";
import { inLane } from "./lanes";
import { type Locks, ONLY_REPLICA } from "./locks";
import { migrateStore } from "./migrations";
import { createRollupTables, dropOtherRollups } from "./rollups/tables";
import { shardsOf } from "./shards";
import { type Snapshot, snapshotTaker } from "./snapshot";
import { TableWriter } from "./table-writer";

/** The records and their rollups. */
export interface Store {
  engine: Engine;
  locks: Locks;
  turns: TableWriter;
  events: TableWriter;
  dailyTotals: TableWriter;
  billing: BillingStore;
  format1Resends: Format1Resends;
  /** It first waits for the refunds and charges that were acknowledged. */
  snapshot(): Promise<Snapshot>;
}

/** The lock under which tables are made and dropped. */
export const TABLES_LOCK = "tables";

/** The caller holds `TABLES_LOCK`. */
export async function openStore(engine: Engine, locks: Locks = ONLY_REPLICA): Promise<Store> {
  for (const shard of shardsOf(engine)) await migrateStore(shard);
  await createRollupTables(engine);
  // During an upgrade, other replicas still read the rollups of their own release. The sweep drops those later.
  if (locks === ONLY_REPLICA) await dropOtherRollups(engine, "all");
  await engine.cluster?.distributeTables();
  await unlistDamagedPieces(engine);
  const format1Resends = new Format1Resends(engine, locks);
  await format1Resends.loadLastTimes();
  const billing = await BillingStore.open(engine, locks);
  const takeSnapshot = snapshotTaker(engine);
  return {
    engine,
    locks,
    turns: await TableWriter.open(
      engine,
      locks,
      "turns",
      (write) => (turns) => billing.writeTurns(turns as Turn[], write),
    ),
    events: await TableWriter.open(engine, locks, "events"),
    dailyTotals: await TableWriter.open(engine, locks, "daily_totals"),
    billing,
    format1Resends,
    // Posts may wait for this, so it must not wait for reads.
    // Records that cannot be applied, as on a full disk, must not stop every read. Pages say so, and a job logs why.
    snapshot: () => inLane("ingest", () => billing.applyActions()).then(takeSnapshot, takeSnapshot),
  };
}
