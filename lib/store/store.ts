import type { Engine } from "./engine";
import { migrateStore } from "./migrations";
import { createRollupTables } from "./rollups/tables";
import { type Snapshot, snapshotTaker } from "./snapshot";
import { TableWriter } from "./table-writer";

/** The records and their rollups. */
export interface Store {
  engine: Engine;
  turns: TableWriter;
  events: TableWriter;
  snapshot(): Promise<Snapshot>;
}

export async function openStore(engine: Engine): Promise<Store> {
  await migrateStore(engine);
  await createRollupTables(engine);
  return {
    engine,
    turns: await TableWriter.open(engine, "turns"),
    events: await TableWriter.open(engine, "events"),
    snapshot: snapshotTaker(engine),
  };
}
