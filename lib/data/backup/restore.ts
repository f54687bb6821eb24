import { gunzipSync } from "node:zlib";
import type { App } from "@/lib/server/app";
import { resumeCounters } from "@/lib/settings/counters";
import { modelsOf, rowsIn, tableOf } from "@/lib/settings/models";
import { upgradeFormat1Rows } from "@/lib/store/format-1/upgrade";
import { shardsOf } from "@/lib/store/shards";
import { countRows, emptyTable, recordTables } from "@/lib/store/table-list";
import { counted, listed } from "@/lib/text/figures";
import { mark, timeOf, unmark } from "../milestones";
import { readRetention, saveRetention } from "../retention";
import { type Entry, unpacked } from "./archive";
import { dropRetired, type Header, headerOf, readableHeader, refuseUnknownShape } from "./header";
import { withoutSignIns } from "./sign-ins";

/** The number of rows in each table or model that has any. */
export interface Holdings {
  records: Record<string, number>;
  settings: Record<string, number>;
}

export interface Restored extends Holdings {
  header: Header;
  /** The retention that the backup had, which is now off. */
  retentionDays: number | null;
}

async function holdingsOf({ store: { engine }, settings }: App): Promise<Holdings> {
  const holdings: Holdings = { records: {}, settings: {} };
  for (const { name } of await recordTables(engine)) {
    const rows = await countRows(engine, name);
    if (rows > 0) holdings.records[name] = rows;
  }
  for (const model of modelsOf(settings)) {
    const rows = await tableOf(settings, model).count();
    if (rows > 0) holdings.settings[model.name] = rows;
  }
  return holdings;
}

async function refuseUnlessEmpty(app: App): Promise<void> {
  const { records, settings } = await holdingsOf(app);
  const held = Object.entries({ ...records, ...settings }).map(([name, rows]) => `${counted(rows, "row")} in ${name}`);
  if (held.length === 0) return;
  throw new Error(
    `The stores are not empty: they hold ${listed(held)}. Restore into a new TURNLOG_DATA_DIR, or new databases, before the first start.`,
  );
}

/** The mark of the restore is left for last, so that these stores are never served in between. */
async function clearEarlierTry({ store: { engine }, settings }: App): Promise<void> {
  for (const { name } of await recordTables(engine)) await emptyTable(engine, name);
  for (const model of modelsOf(settings).reverse()) {
    await (model.name === "Milestone" ? unmark(settings, "backup") : tableOf(settings, model).deleteMany());
  }
}

async function load(app: App, header: Header, { name, content }: Entry): Promise<void> {
  const [store, table = ""] = name.split("/");
  const model = store === "settings" && modelsOf(app.settings).find((known) => known.name === table);
  if (model) {
    // A backup of 0.1.0 holds them.
    const rows = withoutSignIns(model.name, rowsIn(gunzipSync(content).toString(), model));
    await tableOf(app.settings, model).createMany({ data: rows.map((row) => dropRetired(model.name, row)) });
  } else if (store === "records" && Object.hasOwn(header.records, table)) {
    await app.store.engine.insert(table, content, "Parquet");
  } else if (table !== "") {
    throw new Error(`The backup holds ${name}, which its header does not list.`);
  }
}

async function restoreAlone(app: App, file: string, onProgress?: (bytes: number) => void): Promise<Restored> {
  const { settings } = app;
  const header = await readableHeader(file);
  refuseUnknownShape(header, await headerOf(app));
  await ((await timeOf(settings, "restore")) ? clearEarlierTry(app) : refuseUnlessEmpty(app));
  await mark(settings, "restore", new Date());

  for await (const entry of unpacked(file)) {
    await load(app, header, entry);
    onProgress?.(entry.content.length);
  }
  if (header.format === 1) for (const shard of shardsOf(app.store.engine)) await upgradeFormat1Rows(shard);
  for (const writer of [app.store.turns, app.store.events, app.store.billing]) await writer.reload();
  if (app.config.databaseUrl) await resumeCounters(settings);
  // Left on, it would remove the old turns that an old backup is opened for.
  const { days: retentionDays } = await readRetention(settings, Date.now());
  if (retentionDays !== null) await saveRetention(settings, null, "turnlog restore", Date.now());
  await mark(settings, "backup", new Date(header.started_at));
  await unmark(settings, "restore");
  return { header, retentionDays, ...(await holdingsOf(app)) };
}

/**
 * Loads a backup into empty stores. Nothing is written until the whole file has been checked. A restore that
 * stops half-way leaves a mark that keeps the server from starting, and the next one begins afresh.
 */
export function restoreBackup(app: App, file: string, onProgress?: (bytes: number) => void): Promise<Restored> {
  return app.store.locks.hold("restore", () => restoreAlone(app, file, onProgress));
}
