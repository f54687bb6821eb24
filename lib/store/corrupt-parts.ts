import { unlistDamagedPieces } from "./damage";
import type { Engine } from "./engine";
import { identifier, sql } from "./sql";

/** What the engine raises on bytes that are not those it wrote. */
const CORRUPTION = [
  "CHECKSUM_DOESNT_MATCH",
  "UNKNOWN_CODEC",
  "CANNOT_DECOMPRESS",
  "CORRUPTED_DATA",
  "TOO_LARGE_SIZE_COMPRESSED",
  "CANNOT_READ_ALL_DATA",
  "BAD_SIZE_OF_FILE_IN_DATA_PART",
  "NO_FILE_IN_DATA_PART",
  "FILE_DOESNT_EXIST",
];

/** How often a read or a merge has met corruption since the engine started. */
export async function countCorruptReads(engine: Engine): Promise<number> {
  const { data } = await engine.query<{ errors: number }>(
    sql`SELECT sum(value) AS errors FROM system.errors WHERE name IN ${CORRUPTION}`,
  );
  return data[0]?.errors ?? 0;
}

/**
 * A start checks only the sizes of a part's files. One whose content is wrong would fail every read of its day, so
 * this reads every checksum and detaches what fails. The engine itself stops using a projection that fails.
 */
export async function setAsideCorruptParts(engine: Engine): Promise<void> {
  const { data: tables } = await engine.query<{ name: string }>(
    sql`SELECT name FROM system.tables WHERE database = currentDatabase() AND endsWith(engine, 'MergeTree')`,
  );
  for (const { name } of tables) {
    const { data: parts } = await engine.query<{ part_path: string; message: string }>(
      sql`CHECK TABLE ${identifier(name)} SETTINGS check_query_single_value_result = 0, max_execution_time = 0`,
    );
    for (const { part_path, message } of parts) {
      if (message.includes("BROKEN_PROJECTION") || !CORRUPTION.some((code) => message.includes(code))) continue;
      await engine.run(sql`ALTER TABLE ${identifier(name)} DETACH PART ${part_path}`);
      await unlistDamagedPieces(engine);
    }
  }
}
