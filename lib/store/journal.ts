import { closeSync, fsync, openSync, renameSync, statfsSync, writeFileSync } from "node:fs";
import { mkdir, readdir, readFile, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { messageOf } from "@/lib/failure";
import { SECOND } from "@/lib/time/units";
import type { DayCounts } from "./day-counts";
import type { Engine } from "./engine";
import { isIntact, MOST_NAMED_DAYS, nameJournalFile, parseJournalName } from "./journal-files";
import { currentScope } from "./lanes";

const MIB = 2 ** 20;

/** Inserts closer together than this many milliseconds go through the journal. */
const BUSY = 100;
const LOAD_AT = 8 * MIB;
const LOAD_WITHIN = SECOND;
const MOST_HELD = 32 * MIB;

/** With less room the engine might not take what was acknowledged, and reads would have to wait for space. */
const ROOM_NEEDED = 1024 * MIB;

/** The engine's and the system's words for a failure that is no fault of the file. */
const SHORT_OF_ROOM = /ENOSPC|NOT_ENOUGH_SPACE|No space left|MEMORY_LIMIT_EXCEEDED/;

interface Entry {
  file: string;
  table: string;
  block: Uint8Array;
}

/** Blocks that are on disk but not yet in the engine, one to a file. */
class Journal {
  readonly #entries: Entry[] = [];
  #loading: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #failed = false;

  constructor(
    private readonly engine: Engine,
    private readonly folder: string,
  ) {}

  /** Takes up what a crash left, and moves what is damaged to `aside`. */
  async recover(aside: string): Promise<void> {
    await mkdir(this.folder, { recursive: true });
    await synced(join(this.folder, ".."));
    for (const name of await readdir(this.folder)) {
      const file = join(this.folder, name);
      // A file that was never finished was never acknowledged.
      if (name.endsWith(".draft")) await rm(file);
      else if ((await this.#takeUp(file, name)) === "damaged") {
        await mkdir(aside, { recursive: true });
        await rename(file, join(aside, name));
        for (const changed of [aside, join(aside, ".."), this.folder]) await synced(changed);
      }
    }
  }

  async #takeUp(file: string, name: string): Promise<"damaged" | undefined> {
    const named = parseJournalName(name);
    if (!named) return undefined;
    const block = await readFile(file).catch((error: NodeJS.ErrnoException) => {
      if (error.code === "EIO") return new Uint8Array();
      throw error;
    });
    if (!isIntact(named, block)) return "damaged";
    if (named.checksum === undefined) {
      // Only the engine can tell whether such a file is whole.
      const refusal = await this.engine.insert(named.table, block).then(() => "", messageOf);
      if (refusal && !SHORT_OF_ROOM.test(refusal)) return "damaged";
    }
    this.#entries.push({ file, table: named.table, block });
    return undefined;
  }

  hasRoom(): boolean {
    const { bavail, bsize } = statfsSync(this.folder);
    return bavail * bsize >= ROOM_NEEDED;
  }

  async append(table: string, block: Uint8Array, days: DayCounts): Promise<void> {
    // Nothing more is acknowledged while the engine is far behind, or is refusing what it has been given.
    if (this.#failed || this.#size() >= MOST_HELD) await this.loaded();
    const file = join(this.folder, nameJournalFile(table, block, days));
    const draft = `${file}.draft`;
    try {
      await synced(draft, block);
      renameSync(draft, file);
    } catch (error) {
      await rm(draft, { force: true });
      throw error;
    }
    this.#entries.push({ file, table, block });
    await synced(this.folder);

    // A failure here is met again, and reported, by the next read or write.
    const load = (): Promise<void> => this.loaded().catch(() => undefined);
    this.#timer ??= setTimeout(load, LOAD_WITHIN).unref();
    if (this.#size() >= LOAD_AT && !this.#loading) load();
  }

  /** Resolves once the engine has every block that has been appended so far. */
  async loaded(): Promise<void> {
    const newest = this.#entries.at(-1);
    while (newest && this.#entries.includes(newest)) {
      this.#loading ??= this.#load().finally(() => {
        this.#loading = undefined;
      });
      await this.#loading;
    }
  }

  #size(): number {
    return this.#entries.reduce((size, { block }) => size + block.length, 0);
  }

  async #load(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const count = this.#entries.length;
    try {
      // Together they may pass a limit on memory or file size that each alone is within.
      await this.#loadOldest(count).catch(async () => {
        for (let left = count; left > 0; left--) await this.#loadOldest(1);
      });
      this.#failed = false;
    } catch (error) {
      this.#failed = true;
      throw error;
    }
  }

  async #loadOldest(count: number): Promise<void> {
    const entries = this.#entries.slice(0, count);
    for (const table of new Set(entries.map((entry) => entry.table))) {
      const blocks = entries.filter((entry) => entry.table === table).map(({ block }) => block);
      await this.engine.insert(table, Buffer.concat(blocks));
    }
    await Promise.all(entries.map(({ file }) => rm(file, { force: true })));
    // Or a power cut could bring the files back, and with them turns that have since been erased.
    await synced(this.folder);
    this.#entries.splice(0, count);
  }
}

/** Only the wait for the disk leaves the thread: under load, each trip through the event loop takes milliseconds. */
async function synced(path: string, content?: Uint8Array): Promise<void> {
  const descriptor = openSync(path, content ? "w" : "r");
  try {
    if (content) writeFileSync(descriptor, content);
    await promisify(fsync)(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/**
 * An insert costs the engine about as much for one row as for 3,000. So when inserts come fast, each is acknowledged
 * from a synced file, and many are loaded at once: in the background, and before any other statement runs.
 * A crash can load a block twice, which is harmless, since records with one key and revision count once.
 */
export async function withJournal(engine: Engine, folder: string, aside: string): Promise<Engine> {
  const journal = new Journal(engine, folder);
  await journal.recover(aside);
  const lastInserts = new Map<string, number>();
  return {
    query: (statement, lane) => journal.loaded().then(() => engine.query(statement, lane)),
    run: (statement) => journal.loaded().then(() => engine.run(statement)),
    parquet: (select) => journal.loaded().then(() => engine.parquet(select)),
    async insert(table, block, format = "Native", days = new Map()) {
      // Every statement waits for the journal, so nothing that is slow to load may enter it.
      if (currentScope().lane === "history" || days.size > MOST_NAMED_DAYS) return engine.insert(table, block, format);
      const busy = format === "Native" && Date.now() - (lastInserts.get(table) ?? 0) < BUSY;
      if (busy && journal.hasRoom()) await journal.append(table, block, days);
      else await engine.insert(table, block, format);
      lastInserts.set(table, Date.now());
    },
    // What cannot be loaded now stays on disk for the next start.
    close: () =>
      journal
        .loaded()
        .catch(() => undefined)
        .then(() => engine.close()),
  };
}
