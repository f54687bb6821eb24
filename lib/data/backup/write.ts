import type { Readable } from "node:stream";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import type { App } from "@/lib/server/app";
import { linesOf, modelsOf, tableOf } from "@/lib/settings/models";
import type { Settings } from "@/lib/settings/settings";
import { recordTables } from "@/lib/store/table-list";
import { slicesOf } from "@/lib/store/table-slices";
import { MINUTE } from "@/lib/time/units";
import { mark } from "../milestones";
import { type Entry, HEADER, packed } from "./archive";
import { headerOf } from "./header";
import { withoutSignIns } from "./sign-ins";

const ROWS_PER_PAGE = 500;

function numbered(index: number): string {
  return String(index).padStart(6, "0");
}

/** All as of one moment. The pages are kept, compressed, so that a slow download never holds the transaction open. */
function settingsEntries(settings: Settings): Promise<Entry[]> {
  return settings.$transaction(
    async (transaction) => {
      const entries: Entry[] = [];
      for (const model of modelsOf(settings)) {
        for (let page = 0; ; page++) {
          // Prisma orders a page by its primary key.
          const rows = await tableOf(transaction, model).findMany({ skip: page * ROWS_PER_PAGE, take: ROWS_PER_PAGE });
          if (rows.length === 0) break;
          const kept = withoutSignIns(model.name, rows);
          if (kept.length === 0) continue;
          const content = await promisify(gzip)(linesOf(kept));
          entries.push({ name: `settings/${model.name}/${numbered(page)}.ndjson.gz`, content });
        }
      }
      return entries;
    },
    { isolationLevel: "Serializable", maxWait: MINUTE, timeout: 5 * MINUTE },
  );
}

/** Both stores as a tar stream. It holds every record that was acknowledged before the call, and may hold later ones. */
export async function writeBackup(app: App): Promise<Readable> {
  const { engine } = app.store;
  const header = await headerOf(app);
  // Settings first: a postmortem is saved after its list of turns, so each one found here has its list.
  const settings = await settingsEntries(app.settings);

  async function* entries(): AsyncGenerator<Entry> {
    yield { name: HEADER, content: Buffer.from(JSON.stringify(header, null, 2)) };
    yield* settings;
    for (const table of await recordTables(engine)) {
      let index = 0;
      for await (const content of slicesOf(engine, table)) {
        yield { name: `records/${table.name}/${numbered(index++)}.parquet`, content };
      }
    }
    // A full disk must not spoil the backup that is taken because of it.
    await mark(app.settings, "backup", new Date(header.started_at)).catch((err: unknown) =>
      app.log.warn({ err }, "The time of the backup could not be noted"),
    );
  }

  return packed(entries()).on("error", (err) => app.log.warn({ err }, "A backup was not finished"));
}
