import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type ChdbResult, drainPending, Session } from "chdb";
import { type Answer, ENGINE_SETTINGS, type Engine } from "./engine";
import { openLanePools, runInLane } from "./lane-pools";
import { currentScope, type Lane, type Scope } from "./lanes";
import { SessionPool } from "./session-pool";
import { identifier, joined, type Sql, sql, textOf } from "./sql";

const WRITE_SESSIONS = 2;

/** Dropping resends from an insert takes over half of its time. From this size on, that is left to merges and `FINAL`. */
const FLOOD_BYTES = 2 ** 20;

/** Not `JSON`: with totals and no rows, the engine writes the parts of that in the wrong order. */
const ANSWER_FORMAT = "JSONEachRowWithProgress";

function answerOf<Row>(text: string): Answer<Row> {
  const lines: { row?: Row; totals?: Row }[] = JSON.parse(`[${text.trimEnd().replaceAll("\n", ",")}]`);
  return { data: lines.flatMap(({ row }) => row ?? []), totals: lines.find((line) => line.totals)?.totals };
}

/** However many parts are damaged, they are set aside and the engine starts. Only a file can say so. */
const CONFIG = `<clickhouse><merge_tree>
  <max_suspicious_broken_parts>${Number.MAX_SAFE_INTEGER}</max_suspicious_broken_parts>
  <max_suspicious_broken_parts_bytes>${Number.MAX_SAFE_INTEGER}</max_suspicious_broken_parts_bytes>
</merge_tree></clickhouse>
`;

/** It is written only when it must be, since the engine has to start on a full disk too. */
function writeConfig(folder: string): string {
  const file = join(folder, "engine.xml");
  if (!existsSync(file) || readFileSync(file, "utf8") !== CONFIG) writeFileSync(file, CONFIG);
  return file;
}

function openSession(folder: string, config: string): Session {
  const session = new Session(folder, { connectionArgs: ["--mark_cache_size=67108864", `--config-file=${config}`] });
  const settings = Object.entries(ENGINE_SETTINGS).map(([name, value]) => sql`${identifier(name)} = ${value}`);
  session.query(textOf(sql`SET ${joined(settings)}`));
  return session;
}

/** ClickHouse inside this process. It locks `folder` against every other. */
export function openEmbeddedEngine(folder: string): Engine {
  if (/[*?{]/.test(folder)) throw new Error(`ClickHouse would read the *, ? or { in ${folder} as a wildcard`);
  mkdirSync(folder, { recursive: true });
  const config = writeConfig(folder);
  const open = (): Session => openSession(folder, config);
  const lanes = openLanePools(open);
  const writers = new SessionPool(Array.from({ length: WRITE_SESSIONS }, open));
  const sessions = [writers, ...Object.values(lanes)].flatMap((pool) => pool.sessions);
  const execute = (statement: Sql, format: string, scope: Scope): Promise<ChdbResult> =>
    runInLane(lanes, scope, statement, (session, text) => session.queryAsync(text, { format }));

  return {
    query: async <Row>(statement: Sql, lane?: Lane) =>
      answerOf<Row>((await execute(statement, ANSWER_FORMAT, lane ? { lane } : currentScope())).text()),
    run: async (statement) => void (await execute(statement, ANSWER_FORMAT, { lane: currentScope().lane })),
    parquet: async (select) => (await execute(select, "Parquet", currentScope())).bytes(),
    insert: (table, block, format = "Native") =>
      (currentScope().lane === "history" ? lanes.history : writers).use(async (session) => {
        // The binding takes only text formats from memory, and parsing those costs ten times as much.
        const file = join(folder, `insert-${sessions.indexOf(session)}.block`);
        try {
          await writeFile(file, block);
          const isFlood = table === "turns" && format === "Native" && block.length >= FLOOD_BYTES;
          const insert = sql`INSERT INTO ${identifier(table)} FROM INFILE ${file}
            SETTINGS optimize_on_insert = ${!isFlood} FORMAT ${identifier(format)}`;
          await session.queryAsync(textOf(insert));
        } finally {
          // It names users, who may ask to be erased.
          await rm(file, { force: true });
        }
      }),
    async close() {
      await drainPending();
      for (const session of sessions) session.close();
    },
  };
}
