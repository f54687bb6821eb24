import { closeSync, fsync, openSync, renameSync, statfsSync, writeFileSync } from "node:fs";
import { mkdir, readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { SECOND } from "@/lib/time/units";
import { nextMicrosecond } from "./clock";
import type { Engine } from "./engine";

const MIB = 2 ** 20;

/** Inserts closer together than this many milliseconds go through the journal. */
const BUSY = 100;
const LOAD_AT = 8 * MIB;
const LOAD_WITHIN = SECOND;
const MOST_HELD = 32 * MIB;

/** With less room the engine might not take what was acknowledged, and reads would have to wait for space. */
const ROOM_NEEDED = 1024 * MIB;

const FINISHED = /^(\w+)\.\d+$/;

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

  /** Takes up what a crash left. A file that was never finished was never acknowledged. */
  async recover(): Promise<void> {
    await mkdir(this.folder, { recursive: true });
    await synced(join(this.folder, ".."));
    for (const name of await readdir(this.folder)) {
      const [file, table] = [join(this.folder, name), FINISHED.exec(name)?.[1]];
      if (table) this.#entries.push({ file, table, block: await readFile(file) });
      else await rm(file);
    }
  }

  hasRoom(): boolean {
    const { bavail, bsize } = statfsSync(this.folder);
    return bavail * bsize >= ROOM_NEEDED;
  }

  async append(table: string, block: Uint8Array): Promise<void> {
    // Nothing more is acknowledged while the engine is far behind, or is refusing what it has been given.
    if (this.#failed || this.#size() >= MOST_HELD) await this.loaded();
    const file = join(this.folder, `${table}.${nextMicrosecond()}`);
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
export async function withJournal(engine: Engine, folder: string): Promise<Engine> {
  const journal = new Journal(engine, folder);
  await journal.recover();
  const lastInserts = new Map<string, number>();
  return {
    query: (statement, lane) => journal.loaded().then(() => engine.query(statement, lane)),
    run: (statement) => journal.loaded().then(() => engine.run(statement)),
    parquet: (select) => journal.loaded().then(() => engine.parquet(select)),
    async insert(table, block, format = "Native") {
      const busy = format === "Native" && Date.now() - (lastInserts.get(table) ?? 0) < BUSY;
      if (busy && journal.hasRoom()) await journal.append(table, block);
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
