import { unescape as percentDecoded } from "node:querystring";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { type ClickHouseClient, ClickHouseError, ClickHouseLogLevel, createClient } from "@clickhouse/client";
import { Failure } from "@/lib/failure";
import { DAY, SECOND } from "@/lib/time/units";
import { type Answer, ENGINE_SETTINGS, type Engine } from "../engine";
import { openLanePools, runInLane } from "../lane-pools";
import { currentScope, isClientLeft, type Scope } from "../lanes";
import { identifier, type Sql, sql, textOf } from "../sql";

/** For each session that a lane has in the embedded engine. */
const CONNECTIONS_PER_SESSION = 3;
const WRITE_CONNECTIONS = 4;

/** How long a statement runs before its servers are pinged, and how long they then have to answer. */
const PATIENCE = 5 * SECOND;

/** ClickHouse's codes for a shard that went away: end of stream, socket timeout, network error, no connection. */
const LOST_SHARD_CODES = ["32", "209", "210", "279"];

/** Limits that a server's own profile could turn into a shorter answer in place of an error. */
const LIMITS = ["read", "timeout", "result", "group_by", "sort", "distinct", "set", "join", "transfer"];

const SERVER_SETTINGS = {
  ...ENGINE_SETTINGS,
  ...Object.fromEntries(LIMITS.map((limit) => [`${limit}_overflow_mode`, "throw"])),
  read_overflow_mode_leaf: "throw",
  timeout_overflow_mode_leaf: "throw",
  skip_unavailable_shards: 0,
  use_query_cache: 0,
  join_use_nulls: 0,
  limit: 0,
  // An insert is acknowledged by the shards, not by a queue in front of them.
  distributed_foreground_insert: 1,
  // A subquery means the whole table, not each shard's own part of it.
  distributed_product_mode: "global",
  // A late failure must be a status, not a body that ends early.
  wait_end_of_query: 1,
  http_write_exception_in_output_format: 0,
} as Record<string, string | number>;

async function ping(server: URL): Promise<void> {
  const response = await fetch(new URL("/ping", server.origin), { signal: AbortSignal.timeout(PATIENCE) });
  await response.arrayBuffer();
}

/** A statement may rightly take hours, so only the silence of a server ends the wait for it. */
async function whileAlive<Result>(
  servers: readonly URL[],
  work: (abort_signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const silence = new AbortController();
  const watch = setInterval(() => Promise.all(servers.map(ping)).catch(() => silence.abort()), PATIENCE);
  try {
    return await work(silence.signal);
  } catch (error) {
    if (isClientLeft(error)) throw error;
    if (error instanceof ClickHouseError && !LOST_SHARD_CODES.includes(error.code)) throw error;
    const cause = silence.signal.aborted ? new Error(`no answer in ${(2 * PATIENCE) / SECOND} seconds`) : error;
    throw new Failure(503, "A ClickHouse server is not answering. Try again.", { cause });
  } finally {
    clearInterval(watch);
  }
}

/** One database of one ClickHouse server, over HTTP. `needed` are the servers that its statements reach. */
export function connect(server: URL, database: string, needed: readonly URL[] = [server]): Engine {
  const pool = (max_open_connections: number): ClickHouseClient =>
    createClient({
      url: server.origin,
      username: percentDecoded(server.username) || "default",
      password: percentDecoded(server.password),
      database,
      application: "turnlog",
      max_open_connections,
      request_timeout: DAY,
      clickhouse_settings: SERVER_SETTINGS,
      log: { level: ClickHouseLogLevel.OFF },
    });
  // The lanes bound its connections.
  const readers = pool(Number.POSITIVE_INFINITY);
  const lanes = openLanePools(() => readers, CONNECTIONS_PER_SESSION);
  const writers = pool(WRITE_CONNECTIONS);
  const execute = (statement: Sql, default_format: "JSON" | "Parquet", scope: Scope): Promise<Buffer> =>
    // Outside the queue, so that those who wait in it learn of a silent server as soon as those who do not.
    whileAlive(needed, (abort_signal) =>
      runInLane(lanes, scope, statement, async (client, query) => {
        abort_signal.throwIfAborted();
        return buffer((await client.exec({ query, abort_signal, clickhouse_settings: { default_format } })).stream);
      }),
    );

  const connection = {
    query: async <Row>(statement: Sql, lane?: "background") =>
      JSON.parse(String(await execute(statement, "JSON", lane ? { lane } : currentScope()))) as Answer<Row>,
    parquet: (statement: Sql) => execute(statement, "Parquet", currentScope()),
    run: async (statement: Sql) => void (await execute(statement, "JSON", { lane: currentScope().lane })),
    insert: (table: string, block: Uint8Array, format = "Native") =>
      whileAlive(needed, async (abort_signal) => {
        const query = textOf(sql`INSERT INTO ${identifier(table)} FORMAT ${identifier(format)}`);
        const values = Readable.from([block], { objectMode: false });
        await buffer(
          (await (currentScope().lane === "history" ? readers : writers).exec({ query, values, abort_signal })).stream,
        );
      }),
    close: async () => void (await Promise.all([readers.close(), writers.close()])),
  };
  return connection;
}
