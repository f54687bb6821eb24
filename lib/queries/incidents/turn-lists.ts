import type { Engine } from "@/lib/store/engine";
import { matching } from "@/lib/store/filters";
import { rawColumnsOf } from "@/lib/store/rollups/rollup";
import { FAULTS } from "@/lib/store/rollups/symptoms";
import { IS_BROKEN, IS_TURN } from "@/lib/store/rollups/turn-facts";
import { onEachShard } from "@/lib/store/shards";
import { aliased, allOf, columns, during, EPOCH_MS, sql } from "@/lib/store/sql";
import type { Dataset, Selection } from "../dataset";
import { IS_RECOVERED, IS_UNDELIVERED, TURN_KEY, withFates } from "../fates";
import { LISTED_COLUMNS, LISTED_FIELDS } from "../listed-turn";
import { dayOf, PRICED_BY, PRICED_SUMS, priced } from "../priced";

/** Small enough that a list of any length is copied in the same memory. */
const ROWS_PER_PART = 100_000;

/** Copies the selection's broken turns, with their cost and fate as they are now, to a new list. */
export async function writeTurnList(data: Dataset, selection: Selection, list: string): Promise<void> {
  const stored: readonly string[] = LISTED_FIELDS;
  const needed = [...PRICED_BY, ...PRICED_SUMS].filter((name) => !stored.includes(name));
  const derived = Object.entries(rawColumnsOf(FAULTS)).filter(([name]) => needed.includes(name));
  const broken = sql`(
    SELECT ${columns(stored)}, ${aliased(Object.fromEntries(derived))}, ${dayOf(EPOCH_MS)} AS day, ${TURN_KEY} AS turn
    FROM turns FINAL WHERE ${allOf([during(selection), IS_TURN, IS_BROKEN, matching(selection.filters)])})`;
  const copied = columns([...stored.slice(1), "cost_usd", "cost_source", "cost_partial", "fate", "request"]);
  await data.engine.run(sql`
    INSERT INTO frozen_turns (list, ts, ${copied})
    SELECT ${list}, fromUnixTimestamp64Milli(ts, 'UTC'), ${copied} FROM (
      SELECT ${LISTED_COLUMNS}, action AS request,
        multiIf(${IS_RECOVERED}, 'recovered', ${IS_UNDELIVERED}, 'undelivered', 'broke_again') AS fate
      FROM ${priced(data, selection, sql`(SELECT * FROM ${withFates(data, selection, broken)})`)})
    SETTINGS min_insert_block_size_rows = ${ROWS_PER_PART}, max_block_size = 16384, max_insert_threads = 1`);
}

export interface ListTally {
  turns: number;
  undelivered_turns: number;
  owed_turns: number;
}

export async function tallyTurnList(engine: Engine, list: string): Promise<ListTally> {
  const answer = await engine.query<ListTally>(sql`
    SELECT count() AS turns, countIf(fate = 'undelivered') AS undelivered_turns, 
      (SELECT count() FROM frozen_refunds WHERE list = ${list}) AS owed_turns
    FROM frozen_turns WHERE list = ${list}`);
  return answer.data[0] as ListTally;
}

export async function turnListNames(engine: Engine): Promise<string[]> {
  const answer = await engine.query<{ list: string }>(
    sql`SELECT DISTINCT list FROM frozen_turns UNION DISTINCT SELECT DISTINCT list FROM frozen_refunds`,
  );
  return answer.data.map(({ list }) => list);
}

export async function dropTurnList(engine: Engine, list: string): Promise<void> {
  await onEachShard(engine, sql`ALTER TABLE frozen_turns DROP PARTITION ${list}`);
  await onEachShard(engine, sql`ALTER TABLE frozen_refunds DROP PARTITION ${list}`);
}
