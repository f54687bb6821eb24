import type { Engine } from "../engine";
import { identifier, sql } from "../sql";

interface Member {
  shard: number;
  weight: number;
  host: string;
  port: number;
}

export async function membersOf(entry: Engine, cluster: string): Promise<Member[]> {
  const { data } = await entry.query<Member>(sql`
    SELECT shard_num AS shard, shard_weight AS weight, host_name AS host, port FROM system.clusters
    WHERE cluster = ${cluster} ORDER BY shard_num, replica_num`);
  return data;
}

/** The shards' number and weights, in words. With their order, these decide where a row goes. */
export function layoutOf(members: readonly Member[]): string {
  const weights = members.map(({ weight }) => weight);
  return `${members.length}${weights.some((weight) => weight !== 1) ? ` with weights ${weights.join(":")}` : ""}`;
}

/** The HTTP address of each shard. A cluster lists only native ports, so each server is asked for its own. */
export async function addressesOf(entry: Engine, url: URL, cluster: string, members: Member[]): Promise<URL[]> {
  if (members.length === 0) throw new Error(`it has no cluster named ${cluster}. Check TURNLOG_CLICKHOUSE_CLUSTER.`);
  if (members.some(({ shard }, index) => shard !== index + 1)) {
    throw new Error(`a shard of ${cluster} has several replicas, which Turnlog cannot keep alike. List one for each.`);
  }
  const { data } = await entry.query<{ port: number }>(sql`
    SELECT port FROM cluster(${cluster}, view(SELECT getServerPort(${url.protocol.replace(":", "_port")}) AS port))
    ORDER BY _shard_num`);
  return members.map(({ host }, index) =>
    Object.assign(new URL(url), { hostname: host.includes(":") ? `[${host}]` : host, port: data[index]?.port }),
  );
}

/** A server, and the place that the settings now give it, such as "shard 1 of 2". */
export interface Seat {
  server: Engine;
  host: string;
  place: string;
}

async function recordOf(seat: Seat, database: string, rowsDatabase: string): Promise<{ was: string; tables: number }> {
  const { data } = await seat.server.query<{ was: string; tables: number }>(sql`
    SELECT anyIf(comment, database = ${database} AND name = 'place') AS was, countIf(database = ${rowsDatabase}) AS tables
    FROM system.tables WHERE database IN ${[database, rowsDatabase]}`);
  return data[0] ?? { was: "", tables: 0 };
}

/**
 * Each server remembers its place. In any other layout, rows would go missing from the figures, or a resend would
 * land on another shard than its first copy and count twice.
 */
export async function claimSeats(seats: readonly Seat[], database: string, rowsDatabase: string): Promise<void> {
  const records = await Promise.all(
    seats.map(async (seat) => ({ ...seat, ...(await recordOf(seat, database, rowsDatabase)) })),
  );
  const moved = records.find(({ was, place }) => was !== "" && was !== place);
  if (moved) {
    throw new Error(
      `${moved.host} was ${moved.was} and is now ${moved.place}. Change that back, or restore a backup into a new database.`,
    );
  }
  const blank = records.filter(({ was }) => was === "");
  if (blank[0] && records.some(({ was, tables }) => was !== "" && tables > 0)) {
    throw new Error(
      `${blank[0].place}, ${blank[0].host}, has lost its data. Bring its disk back, or restore a backup into a new database.`,
    );
  }
  for (const { server, place } of records) {
    for (const name of new Set([database, rowsDatabase])) {
      await server.run(sql`CREATE DATABASE IF NOT EXISTS ${identifier(name)}`);
    }
    await server.run(sql`CREATE TABLE IF NOT EXISTS ${identifier(database)}.place (unused UInt8)
      ENGINE = Null COMMENT ${place}`);
  }
}
