import { once } from "node:events";
import { get as getOverHttp } from "node:http";
import { get as getOverHttps } from "node:https";
import { unescape as percentDecoded } from "node:querystring";
import { addAbortSignal, Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { type ClickHouseClient, ClickHouseError, ClickHouseLogLevel, createClient } from "@clickhouse/client";
import { Failure } from "@/lib/failure";
import { duration } from "@/lib/text/times";
import { DAY, HOUR, SECOND } from "@/lib/time/units";
import { type Answer, ENGINE_SETTINGS, type Engine } from "../engine";
import { openLanePools, runInLane } from "../lane-pools";
import { currentScope, isClientLeft, type Lane, type Scope } from "../lanes";
import { identifier, type Sql, sql, textOf } from "../sql";

/** For each session that a lane has in the embedded engine. */
const CONNECTIONS_PER_SESSION = 3;
const WRITE_CONNECTIONS = 4;

/** How long a statement runs before its servers are pinged, and how long they then have to answer. */
const PATIENCE = 5 * SECOND;

/** A server ends a statement itself by `max_execution_time`, so one that takes much longer has been lost on the way. */
const LONGEST_STATEMENT = (Number(ENGINE_SETTINGS.max_execution_time) + 30) * SECOND;
/** For merges and deletes, and for reads that set a limit of their own. */
const LONGEST_UPKEEP = 6 * HOUR;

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
  // Behind a balancer, the node that reads may not be the one that wrote or altered.
  select_sequential_consistency: 1,
  alter_sync: 2,
  // A filter's text holds a user's id, and no erasure reaches the server's logs.
  log_queries: 0,
  log_processors_profiles: 0,
  // This cuts what KILL QUERY sees too, so it leaves room for the label that a statement is killed by.
  log_queries_cut_to_length: 128,
} as Record<string, string | number>;

/** Not by `fetch`, which would go through HTTP_PROXY where the statements do not. */
async function ping(server: URL): Promise<void> {
  const get = server.protocol === "https:" ? getOverHttps : getOverHttp;
  const request = get(`${server.origin}/ping`, { agent: false, signal: AbortSignal.timeout(PATIENCE) });
  await once(request, "response");
  request.on("error", () => undefined).destroy();
}

/** A statement may rightly take hours, so the silence of a server ends the wait for it well before its `limit`. */
async function whileAlive<Result>(
  servers: readonly URL[],
  limit: number,
  work: (abort_signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const silence = new AbortController();
  const giveUp = (waited: number) => (): void => silence.abort(new Error(`no answer in ${duration(waited)}`));
  const watch = setInterval(() => Promise.all(servers.map(ping)).catch(giveUp(2 * PATIENCE)), PATIENCE);
  const deadline = setTimeout(giveUp(limit), limit);
  try {
    return await work(silence.signal);
  } catch (error) {
    if (isClientLeft(error)) throw error;
    if (error instanceof ClickHouseError && !LOST_SHARD_CODES.includes(error.code)) throw error;
    throw new Failure(503, "A ClickHouse server is not answering. Try again.", {
      cause: silence.signal.reason ?? error,
    });
  } finally {
    clearInterval(watch);
    clearTimeout(deadline);
  }
}

function limitOf(statement: Sql): number {
  return /\bmax_execution_time =/.test(textOf(statement)) ? LONGEST_UPKEEP : LONGEST_STATEMENT;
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
  const execute = (
    statement: Sql,
    default_format: "JSON" | "Parquet",
    scope: Scope,
    limit = limitOf(statement),
  ): Promise<Buffer> =>
    // Outside the queue, so that those who wait in it learn of a silent server as soon as those who do not.
    whileAlive(needed, limit, (abort_signal) =>
      runInLane(lanes, scope, statement, async (client, query) => {
        abort_signal.throwIfAborted();
        const { stream } = await client.exec({ query, abort_signal, clickhouse_settings: { default_format } });
        return buffer(addAbortSignal(abort_signal, stream));
      }),
    );

  const connection = {
    query: async <Row>(statement: Sql, lane?: Lane) =>
      JSON.parse(String(await execute(statement, "JSON", lane ? { lane } : currentScope()))) as Answer<Row>,
    parquet: (statement: Sql) => execute(statement, "Parquet", currentScope()),
    run: async (statement: Sql) =>
      void (await execute(statement, "JSON", { lane: currentScope().lane }, LONGEST_UPKEEP)),
    insert: (table: string, block: Uint8Array, format = "Native") =>
      whileAlive(needed, LONGEST_STATEMENT, async (abort_signal) => {
        const query = textOf(sql`INSERT INTO ${identifier(table)} FORMAT ${identifier(format)}`);
        const values = Readable.from([block], { objectMode: false });
        const client = currentScope().lane === "history" ? readers : writers;
        await buffer(addAbortSignal(abort_signal, (await client.exec({ query, values, abort_signal })).stream));
      }),
    close: async () => void (await Promise.all([readers.close(), writers.close()])),
  };
  return connection;
}
