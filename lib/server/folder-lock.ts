import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { sqliteAt } from "@/lib/settings/settings";

// Were a connection collected as garbage, its lock would go with it.
const held: unknown[] = [];

/** Keeps every other process out of the data folder. Node cannot lock a file, but SQLite can, and a crash frees it. */
export async function lockFolder(folder: string): Promise<void> {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const lock = await sqliteAt(join(folder, "lock")).connect();
  held.push(lock);
  await lock.executeScript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT").catch((error: unknown) => {
    const busy = /locked|busy/i.test(`${error} ${JSON.stringify(error)}`);
    throw busy ? new Error(`Another Turnlog is using ${folder}. Stop it, or set TURNLOG_DATA_DIR.`) : error;
  });
}
