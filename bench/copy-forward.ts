import type { Engine } from "@/lib/store/engine";
import { identifier, instant, joined, sql } from "@/lib/store/sql";

const RENAMED = { turns: ["instance", "version", "session", "request_id"], events: ["instance", "version"] };

/** Repeats all that is stored, `length` milliseconds later each time, as other pods, releases, sessions and actions. */
export async function copyForward(engine: Engine, from: number, length: number, copies: number): Promise<void> {
  for (let copy = 1; copy <= copies; copy++) {
    for (const [table, names] of Object.entries(RENAMED)) {
      const renamed = names
        .map(identifier)
        .map((name) => sql`if(${name} = '', '', concat(${name}, ${`-${copy}`})) AS ${name}`);
      // Blocks as large as a day make one part each, which needs no merge.
      await engine.run(sql`
        INSERT INTO ${identifier(table)}
        SELECT * REPLACE (addMilliseconds(ts, ${copy * length}) AS ts, ${joined(renamed)})
        FROM (SELECT * FROM ${identifier(table)} WHERE ts < ${instant(from + length)})
        SETTINGS min_insert_block_size_rows = 10000000, min_insert_block_size_bytes = 0, max_memory_usage = 0`);
    }
  }
}
