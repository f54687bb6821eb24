import { mkdirSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type ChdbResult, drainPending, Session } from "chdb";
import { type Answer, ENGINE_SETTINGS, type Engine } from "./engine";
import { identifier, joined, type Sql, sql, textOf } from "./sql";

/** More at once would only add to the peak memory, since the cores are the limit. */
const READ_SESSIONS = 4;
const WRITE_SESSIONS = 2;
const BACKGROUND_SESSIONS = 2;

/** A session runs one statement at a time, and a second would block a libuv thread, so callers wait here. */
class SessionPool {
  readonly #idle: Session[];
  readonly #waiting: ((session: Session) => void)[] = [];

  constructor(readonly sessions: readonly Session[]) {
    this.#idle = [...sessions];
  }

  async use<T>(work: (session: Session) => Promise<T>): Promise<T> {
    const session = this.#idle.pop() ?? (await new Promise<Session>((resolve) => this.#waiting.push(resolve)));
    try {
      return await work(session);
    } finally {
      const next = this.#waiting.shift();
      if (next) next(session);
      else this.#idle.push(session);
    }
  }
}

/** Not `JSON`: with totals and no rows, the engine writes the parts of that in the wrong order. */
const ANSWER_FORMAT = "JSONEachRowWithProgress";

function answerOf<Row>(text: string): Answer<Row> {
  const lines: { row?: Row; totals?: Row }[] = JSON.parse(`[${text.trimEnd().replaceAll("\n", ",")}]`);
  return { data: lines.flatMap(({ row }) => row ?? []), totals: lines.find((line) => line.totals)?.totals };
}

function openSession(folder: string): Session {
  const session = new Session(folder, { connectionArgs: ["--mark_cache_size=67108864"] });
  const settings = Object.entries(ENGINE_SETTINGS).map(([name, value]) => sql`${identifier(name)} = ${value}`);
  session.query(textOf(sql`SET ${joined(settings)}`));
  return session;
}

/** ClickHouse inside this process. It locks `folder` against every other. */
export function openEmbeddedEngine(folder: string): Engine {
  if (/[*?{]/.test(folder)) throw new Error(`ClickHouse would read the *, ? or { in ${folder} as a wildcard`);
  mkdirSync(folder, { recursive: true });
  const poolOf = (length: number): SessionPool => new SessionPool(Array.from({ length }, () => openSession(folder)));
  const readers = poolOf(READ_SESSIONS);
  const writers = poolOf(WRITE_SESSIONS);
  const background = poolOf(BACKGROUND_SESSIONS);
  const execute = (statement: Sql, format = ANSWER_FORMAT, pool = readers): Promise<ChdbResult> =>
    pool.use((session) => session.queryAsync(textOf(statement), { format }));

  return {
    query: async <Row>(statement: Sql, lane?: "background") =>
      answerOf<Row>((await execute(statement, ANSWER_FORMAT, lane && background)).text()),
    run: async (statement) => void (await execute(statement)),
    parquet: async (select) => (await execute(select, "Parquet")).bytes(),
    insert: (table, block, format = "Native") =>
      writers.use(async (session) => {
        // The binding takes only text formats from memory, and parsing those costs ten times as much.
        const file = join(folder, `insert-${writers.sessions.indexOf(session)}.block`);
        try {
          await writeFile(file, block);
          const insert = sql`INSERT INTO ${identifier(table)} FROM INFILE ${file} FORMAT ${identifier(format)}`;
          await session.queryAsync(textOf(insert));
        } finally {
          // It names users, who may ask to be erased.
          await rm(file, { force: true });
        }
      }),
    async close() {
      await drainPending();
      for (const session of [readers, writers, background].flatMap((pool) => pool.sessions)) session.close();
    },
  };
}
