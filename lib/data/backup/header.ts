import { z } from "zod";
import type { App } from "@/lib/server/app";
import { modelsOf, type Row } from "@/lib/settings/models";
import { recordTables } from "@/lib/store/table-list";
import { version } from "@/package.json";
import { readDamage } from "../damage";
import { describeDamage, isLoss } from "../damage-words";
import { HEADER, unpacked } from "./archive";

/** Goes up when the layout of the archive changes, or what its rows mean. */
const FORMAT = 2;

const SHAPE = z.record(z.string(), z.array(z.string()));

/** What every format will have. */
const ORIGIN = z.object({ format: z.int(), release: z.string() });

const HEADER_SCHEMA = ORIGIN.extend({
  started_at: z.iso.datetime(),
  /** The fields of each model and the columns of each table. */
  settings: SHAPE,
  records: SHAPE,
  /** A line for each damaged file whose records the backup lacks. */
  damage: z.array(z.string()).default([]),
});
export type Header = z.output<typeof HEADER_SCHEMA>;

export async function headerOf(app: App): Promise<Header> {
  const started_at = new Date().toISOString();
  const tables = await recordTables(app.store.engine);
  return {
    format: FORMAT,
    release: version,
    started_at,
    settings: Object.fromEntries(modelsOf(app.settings).map(({ name, fields }) => [name, Object.keys(fields)])),
    records: Object.fromEntries(tables.map(({ name, columns }) => [name, columns.map((column) => column.name)])),
    damage: (await readDamage(app)).filter(isLoss).map((each) => describeDamage([each])),
  };
}

/** Reads the whole file and checks every checksum. */
export async function verifyBackup(file: string): Promise<unknown> {
  let header = "";
  for await (const { name, content } of unpacked(file)) if (name === HEADER) header = Buffer.from(content).toString();
  return JSON.parse(header);
}

/** What to say of a backup that was taken while records were missing. */
export function warnOfDamage(header: unknown): string {
  const { damage } = HEADER_SCHEMA.pick({ damage: true }).parse(header);
  return damage.map((line) => `This backup lacks records. ${line}\n`).join("");
}

function isLater(release: string, other: string): boolean {
  const [a = "", b = ""] = [release, other].map((text) => text.split("-")[0]);
  return a.localeCompare(b, "en", { numeric: true }) > 0;
}

/** The header of a sound backup that this release can read. */
export async function readableHeader(file: string): Promise<Header> {
  const header = await verifyBackup(file);
  const { format, release } = ORIGIN.parse(header);
  if (format > FORMAT || isLater(release, version)) {
    throw new Error(`${file} was written by a newer Turnlog (${release}; this is ${version}). Upgrade to restore it.`);
  }
  return HEADER_SCHEMA.parse(header);
}

/** Fields that an earlier release wrote, and whose loss changes nothing. */
const RETIRED = ["Alert.missingSince"];

export function dropRetired(model: string, row: Row): Row {
  return Object.fromEntries(Object.entries(row).filter(([field]) => !RETIRED.includes(`${model}.${field}`)));
}

/** Builds between two releases share a number, so the shapes are compared too. Nothing else is dropped in silence. */
export function refuseUnknownShape(backup: Header, own: Header): void {
  for (const store of ["settings", "records"] as const) {
    for (const [table, columns] of Object.entries(backup[store])) {
      const unknown = columns.find(
        (column) => !own[store][table]?.includes(column) && !RETIRED.includes(`${table}.${column}`),
      );
      if (unknown === undefined) continue;
      throw new Error(
        `The backup holds ${table}.${unknown}, which this Turnlog does not know. Restore it with the build that wrote it (${backup.release}) or a newer one.`,
      );
    }
  }
}
