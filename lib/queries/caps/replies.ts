import { NO_LENGTH, OUTPUTS, UNFINISHED_OUTCOMES } from "@/lib/store/rollups/outputs";
import { rowsOf } from "@/lib/store/rollups/rows";
import { FAULTS } from "@/lib/store/rollups/symptoms";
import { columns, type Sql, sql } from "@/lib/store/sql";
import { DAY, floorTo } from "@/lib/time/units";
import { bucketOf } from "../breakdown";
import type { Dataset, Selection } from "../dataset";
import { CAUSE_COLUMNS, type Cause, type CauseLimits, causeOf } from "../findings/faults";
import { ROUND_CAPS } from "./round-caps";

/** `capped` was cut by a limit that a higher cap lifts, and `suspect` may have been. `stuck` was cut by another limit. */
export type Ending = "finished" | "capped" | "suspect" | "stuck";

/** With no cap sent, a default applies, which sending one replaces. */
const LIFTED_BY_A_CAP: readonly Cause[] = ["cap", "uncapped", "unknown"];

/** Turns that agree in these are taken to need replies of like lengths. */
export interface Kind {
  service: string;
  route: string;
  model: string;
}

export const kindKey = ({ service, route, model }: Kind): string => JSON.stringify([service, route, model]);

/** Judged replies that ended alike. */
export interface Replies extends Kind {
  env: string;
  version: string;
  /** The latest of the read's `starts` that they follow, or 0. */
  start: number;
  ending: Ending;
  /** For `capped`, the cap that they met. For `finished`, their mean, which no cap that was asked about divides. */
  reach: number;
  turns: number;
}

/** The replies that were cut or look it, with the columns `names`, and `at`, `ending`, `cap_met` and `lengths`. */
export function unfinishedRows(data: Dataset, selection: Selection, limits: CauseLimits, names: string[]): Sql {
  const rows = rowsOf(data, FAULTS, selection, [...new Set([...names, ...CAUSE_COLUMNS, "time", "turns"])]);
  return sql`
    SELECT ${columns(names)}, time AS at, ending, toInt32(if(ending = 'capped', cap, 0)) AS cap_met,
      map(toInt32(if(has_output, output, ${NO_LENGTH})), toUInt64(turns)) AS lengths
    FROM (
      SELECT *, multiIf(outcome = 'suspect', 'suspect', ${causeOf(limits)} IN ${LIFTED_BY_A_CAP}, 'capped', 'stuck') AS ending
      FROM ${rows} WHERE outcome IN ${UNFINISHED_OUTCOMES})`;
}

/** The same columns for finished replies. No row stands for turns on both sides of one of `starts`. */
export function finishedRows(data: Dataset, selection: Selection, names: string[], starts: number[] = []): Sql {
  return sql`
    SELECT ${columns(names)}, at, 'finished' AS ending, toInt32(0) AS cap_met, lengths
    FROM ${rowsOf(data, OUTPUTS, selection, [...names, "lengths"], { buckets: starts })}`;
}

/** Gives such rows one for each `length`, with its `turns`. */
export const EACH_LENGTH = sql`ARRAY JOIN mapKeys(lengths) AS length, mapValues(lengths) AS turns`;

/** Providers round a cap down, so a reply that was cut a little short of its cap would be cut by that cap again. */
export const REACH = sql`toInt64(if(length = ${NO_LENGTH}, length, greatest(length, cap_met)))`;

/** Like turns are sought from the day before, since a cap that was lowered shows best against the one that it replaced. */
export function likeTurnsFrom(time: number): number {
  return Math.max(0, floorTo(time - DAY, DAY));
}

export interface RepliesQuestion {
  limits: CauseLimits;
  /** The times at which replies must be told apart. */
  starts: readonly number[];
  /** The caps to be tried, besides the round ones that are over the lowest at which a reply was cut. */
  caps: readonly number[];
  /** Without it, every `version` is "". */
  byVersion?: boolean;
}

/** The selected judged replies. Those that report no output tokens have the reach `NO_LENGTH`. */
export async function readReplies(data: Dataset, selection: Selection, question: RepliesQuestion): Promise<Replies[]> {
  const names = ["env", "service", "route", "model"];
  const starts = [...new Set([0, ...question.starts])].sort((a, b) => a - b);
  const version = question.byVersion ? sql`version` : sql`''`;
  const read = async (rows: Sql, alike: Sql): Promise<Replies[]> => {
    const answer = await data.engine.query<Replies>(sql`
      SELECT ${columns(names)}, ${version} AS version, ${bucketOf({ buckets: starts })} AS start, ending,
        sum(${REACH} * turns) / sum(turns) AS reach, sum(turns) AS turns
      FROM (${rows}) ${EACH_LENGTH} GROUP BY ${columns(names)}, ${version}, start, ending, ${alike}`);
    return answer.data;
  };
  const unfinished = await read(unfinishedRows(data, selection, question.limits, [...names, "version"]), REACH);

  // An estimate asks only on which side of each cut and each cap a finished reply lies, which leaves few rows.
  const cuts = unfinished.flatMap(({ ending, reach }) => (ending === "stuck" || reach === NO_LENGTH ? [] : reach));
  const lowest = cuts.reduce((a, b) => Math.min(a, b), Math.min(...question.caps));
  const edges = new Set([...cuts, ...question.caps, ...ROUND_CAPS.filter((cap) => cap > lowest)]);
  const bins = [NO_LENGTH, 0, ...[...edges].map((edge) => edge + 1).sort((a, b) => a - b)];
  const bin = sql`roundDown(${REACH}, CAST(${bins}, 'Array(Int64)'))`;
  return [...unfinished, ...(await read(finishedRows(data, selection, [...names, "version"], starts), bin))];
}
