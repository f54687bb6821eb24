import type { Engine } from "../engine";
import { columns, identifier, sql } from "../sql";

interface Table {
  database: string;
  table: string;
  shape: string;
  key: string[];
}

/**
 * Gives each table of the shard a Distributed table of the same name and columns, in the server's own database.
 * Rows that replace one another share their sorting key, so a hash of that key keeps them on one shard.
 */
export async function distributeTables(server: Engine, cluster: string, shardDatabase: string): Promise<void> {
  const { data } = await server.query<Table>(sql`
    SELECT database, table, toString(arraySort(groupArray((position, name, type, default_expression)))) AS shape,
      arraySort(groupArrayIf(name, is_in_sorting_key)) AS key
    FROM system.columns WHERE database IN [currentDatabase(), ${shardDatabase}] AND table != 'place'
    GROUP BY database, table`);
  const local = data.filter(({ database }) => database === shardDatabase);
  const spread = new Map(data.filter((row) => !local.includes(row)).map(({ table, shape }) => [table, shape]));
  for (const { table, shape, key } of local) {
    if (spread.get(table) !== shape) {
      await server.run(sql`CREATE OR REPLACE TABLE ${identifier(table)} AS ${identifier(shardDatabase)}.${identifier(table)}
        ENGINE = Distributed(${cluster}, ${shardDatabase}, ${table}, cityHash64(${columns(key)}))`);
    }
    spread.delete(table);
  }
  for (const table of spread.keys()) await server.run(sql`DROP TABLE IF EXISTS ${identifier(table)} SYNC`);
}
