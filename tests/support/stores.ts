import { randomBytes } from "node:crypto";
import { CLUSTER, ClickHouseNode } from "./clickhouse";
import { PostgresServer, postgresRows } from "./postgres";
import { ADMIN_KEY } from "./server";

export interface StoreAddresses {
  clickhouse: string;
  postgres: string;
}

/** Two ClickHouse shards and PostgreSQL. */
export async function startStores() {
  const [shards, postgres] = await Promise.all([ClickHouseNode.startPair(), PostgresServer.start()]);
  return {
    shards,
    postgres,
    addresses: { clickhouse: shards[0].url, postgres: postgres.url },
    close: async () => void (await Promise.all([...shards, postgres].map((server) => server.close()))),
  };
}

/** The settings of a new, empty install on the servers. */
export async function newInstall({ clickhouse, postgres }: StoreAddresses) {
  const name = `test_${randomBytes(6).toString("hex")}`;
  await postgresRows(`${postgres}/postgres`, `CREATE DATABASE ${name}`);
  return {
    TURNLOG_CLICKHOUSE_URL: `${clickhouse}/${name}`,
    TURNLOG_CLICKHOUSE_CLUSTER: CLUSTER,
    TURNLOG_DATABASE_URL: `${postgres}/${name}`,
    TURNLOG_ADMIN_KEY: ADMIN_KEY,
  };
}
