import { DELIVERED_OUTCOMES } from "@/lib/records/outcome";
import type { Engine } from "@/lib/store/engine";
import { during, identifier, joined, type Sql, sql } from "@/lib/store/sql";
import type { Span } from "@/lib/time/units";

const RENAMED = { turns: ["instance", "version", "session", "request_id"], events: ["instance", "version"] };

/** Each copy's whole replies are a little shorter. Otherwise the longest would tie with its copies, like a ceiling. */
function shortened(copy: number): Sql {
  return sql`if(outcome IN ${DELIVERED_OUTCOMES} AND output_tokens > ifNull(reasoning_tokens, 0) + ${copy},
    toUInt32(output_tokens - ${copy}), output_tokens) AS output_tokens`;
}

/** Repeats what the span holds, `shift` milliseconds later, as other pods, releases, sessions and actions. */
export async function copySpan(engine: Engine, span: Span, copy: number, shift: number): Promise<void> {
  for (const [table, names] of Object.entries(RENAMED)) {
    const changed = names
      .map(identifier)
      .map((name) => sql`if(${name} = '', '', concat(${name}, ${`-${copy}`})) AS ${name}`);
    if (table === "turns") changed.push(shortened(copy));
    // Blocks as large as a day make one part each, which needs no merge.
    await engine.run(sql`
      INSERT INTO ${identifier(table)}
      SELECT * REPLACE (addMilliseconds(ts, ${shift}) AS ts, ${joined(changed)})
      FROM (SELECT * FROM ${identifier(table)} WHERE ${during(span)})
      SETTINGS min_insert_block_size_rows = 10000000, min_insert_block_size_bytes = 0, max_memory_usage = 0,
        max_execution_time = 0`);
  }
}

/** Repeats all that is stored, `length` milliseconds later each time. */
export async function copyForward(engine: Engine, from: number, length: number, copies: number): Promise<void> {
  for (let copy = 1; copy <= copies; copy++) await copySpan(engine, { from, to: from + length }, copy, copy * length);
}
