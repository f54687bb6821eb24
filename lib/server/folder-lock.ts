import { chmodSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { sqliteAt } from "@/lib/settings/settings";

// Were a connection collected as garbage, its lock would go with it.
const held: unknown[] = [];

const OWN_ENTRIES = /^(settings\.db(-wal|-shm)?|records|journal|lock)$/;

/** Whoever made the folder, only its owner may read what Turnlog keeps there. It may hold others' files too. */
function makePrivate(folder: string): void {
  process.umask(0o077);
  mkdirSync(folder, { recursive: true });
  const entries = readdirSync(folder);
  const paths = entries.filter((name) => OWN_ENTRIES.test(name)).map((name) => join(folder, name));
  for (const path of entries.length === 0 ? [folder] : paths) {
    const found = statSync(path, { throwIfNoEntry: false });
    // A mounted volume may belong to another user, and then its mode is not ours to change.
    if (found && found.uid === process.getuid?.() && found.mode & 0o077) chmodSync(path, found.mode & 0o700);
  }
}

/** Keeps every other process out of the data folder. Node cannot lock a file, but SQLite can, and a crash frees it. */
export async function lockFolder(folder: string): Promise<void> {
  makePrivate(folder);
  const lock = await sqliteAt(join(folder, "lock")).connect();
  held.push(lock);
  await lock.executeScript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT").catch((error: unknown) => {
    const busy = /locked|busy/i.test(`${error} ${JSON.stringify(error)}`);
    throw busy ? new Error(`Another Turnlog is using ${folder}. Stop it, or set TURNLOG_DATA_DIR.`) : error;
  });
}
