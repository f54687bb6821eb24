import { type Filters, filtersCovering } from "@/lib/records/dimensions";
import { TOTALS } from "@/lib/store/rollups/definitions";
import { rowsOf } from "@/lib/store/rollups/rows";
import { FAULTS, PLACE_HASH } from "@/lib/store/rollups/symptoms";
import { nodesOf } from "@/lib/store/span-tree";
import { columns, type Sql, sql } from "@/lib/store/sql";
import { HOUR, type Span } from "@/lib/time/units";
import type { Dataset } from "../dataset";
import { DOLLARS, dayOf, IS_PARTIAL, IS_UNPRICED, PRICED_BY, PRICED_SUMS, priced } from "../priced";
import { IS_UNDELIVERED, withRetries } from "../retried";
import { CAUSE_COLUMNS, type Cause, type CauseLimits, causeOf } from "./faults";
import { type KeyedPlace, PLACE_FIELDS } from "./series";
import { hull, union } from "./spans";

/** Turns that went wrong, which are quick to read. */
export interface AmongFaults {
  among: "faults";
  causes?: readonly Cause[];
  undelivered?: boolean;
}

/** Any turns, read raw. */
export interface AmongTurns {
  among: "turns";
  context_window?: number;
  output_tokens?: number;
  uncapped?: boolean;
}

export type TurnSet<Among> = Among & {
  places: readonly KeyedPlace[];
  spans: readonly Span[];
  /** Of outcome, billing and purpose and, among all turns, of provider and version. */
  filters: Filters;
};

export interface TurnCount {
  turns: number;
  users: number;
  dollars: number;
  unpriced: number;
  /** Turns whose cost is a lower bound. */
  partial?: number;
  /** Only the latest of its turns were read. */
  onlyLatest?: boolean;
}

const NO_TURNS: TurnCount = { turns: 0, users: 0, dollars: 0, unpriced: 0 };

const TURN_SET_COLUMNS = `turnSet UInt32, wanted_place UInt64, since Int64, before Int64,
  outcomes Array(String), billings Array(String), purposes Array(String), providers Array(String), versions Array(String),
  causes Array(String), only_undelivered Bool, wanted_window UInt32, wanted_output UInt32, only_uncapped Bool`;

type AnyTurnSet = TurnSet<Partial<Omit<AmongFaults, "among"> & Omit<AmongTurns, "among">>>;

/** An empty list, or a 0, asks for nothing. */
function turnSetTable(turnSets: readonly AnyTurnSet[]): Sql {
  const lines = turnSets.flatMap(({ places, spans, filters, ...turnSet }, index) => {
    const lists = [
      filters.outcome,
      filters.billing,
      filters.purpose,
      filters.provider,
      filters.version,
      turnSet.causes,
    ];
    const rest = [
      turnSet.undelivered ?? false,
      turnSet.context_window ?? 0,
      turnSet.output_tokens ?? 0,
      turnSet.uncapped ?? false,
    ];
    return places.flatMap(({ key }) =>
      spans.map(({ from, to }) => JSON.stringify([index, key, from, to, ...lists.map((list) => list ?? []), ...rest])),
    );
  });
  return sql`format(JSONCompactEachRow, ${TURN_SET_COLUMNS}, ${`${lines.join("\n")}\n`})`;
}

const allows = (list: Sql, value: Sql): Sql => sql`(empty(${list}) OR has(${list}, ${value}))`;

/** One pass counts every set: a row is repeated for each that it meets. */
async function countSets(data: Dataset, turnSets: readonly AnyTurnSet[], rows: Sql, meets: Sql): Promise<TurnCount[]> {
  const matched = sql`(
    SELECT turnSet, ${dayOf(sql`time`)} AS day, user_hash, ${columns([...PRICED_BY, ...PRICED_SUMS])}
    FROM ${rows} AS candidates JOIN ${turnSetTable(turnSets)} AS turnSets ON place = wanted_place
    WHERE time >= since AND time < before AND ${allows(sql`outcomes`, sql`outcome`)}
      AND ${allows(sql`billings`, sql`billing`)} AND ${allows(sql`purposes`, sql`purpose`)} AND ${meets})`;
  const answer = await data.engine.query<TurnCount & { turnSet: number }>(sql`
    SELECT turnSet, sum(turns) AS turns, uniqExactIf(user_hash, user_hash != 0) AS users,
      sum(${DOLLARS}) AS dollars, sumIf(turns, ${IS_UNPRICED}) AS unpriced, sumIf(turns, ${IS_PARTIAL}) AS partial
    FROM ${priced(data, hull(turnSets.flatMap((turnSet) => turnSet.spans)), matched)} GROUP BY turnSet`);
  const found = new Map(answer.data.map(({ turnSet, ...turnCount }) => [turnSet, turnCount]));
  return turnSets.map((_, turnSet) => found.get(turnSet) ?? NO_TURNS);
}

const COUNTED = [...PRICED_BY, ...PRICED_SUMS, "outcome", "billing", "purpose"];

export async function countFaults(
  data: Dataset,
  filters: Filters,
  turnSets: readonly TurnSet<AmongFaults>[],
  limits: CauseLimits,
): Promise<TurnCount[]> {
  if (turnSets.length === 0) return [];
  const names = new Set([...COUNTED, ...CAUSE_COLUMNS, "place", "time", "request", "attempt", "user_hash"]);
  const faults = rowsOf(data, FAULTS, { spans: union(turnSets.flatMap((turnSet) => turnSet.spans)), filters }, [
    ...names,
  ]);
  const retried = turnSets.some((turnSet) => turnSet.undelivered);
  const rows = sql`(
    SELECT *, ${causeOf(limits)} AS cause, ${retried ? IS_UNDELIVERED : false} AS undelivered
    FROM ${retried ? withRetries(data, faults) : faults})`;
  return countSets(data, turnSets, rows, sql`${allows(sql`causes`, sql`cause`)} AND undelivered >= only_undelivered`);
}

/** No rollup can count users, and a raw read of more turns than this would hold up every finding. */
const MOST_RAW_TURNS = 1_000_000;

/** From when on the spans hold no more than that. */
function earliestAffordable({ days }: Dataset, spans: readonly Span[]): number {
  const hours = spans.flatMap((span) => nodesOf(days, HOUR, span));
  let rows = 0;
  for (const hour of [...new Set(hours)].reverse()) {
    if (rows >= MOST_RAW_TURNS) return hour.to;
    rows += hour.rows;
  }
  return 0;
}

export async function countTurns(
  data: Dataset,
  among: Filters,
  turnSets: readonly TurnSet<AmongTurns>[],
): Promise<TurnCount[]> {
  if (turnSets.length === 0) return [];
  const all = union(turnSets.flatMap((turnSet) => turnSet.spans));
  const since = earliestAffordable(data, all);
  const spans = all.filter(({ to }) => to > since).map(({ from, to }) => ({ from: Math.max(from, since), to }));
  const places = turnSets.flatMap((turnSet) => turnSet.places).map(({ place }) => place);
  const filters = { ...among, ...filtersCovering(places, PLACE_FIELDS) };
  const names = new Set([
    ...COUNTED,
    ...PLACE_FIELDS,
    "version",
    "judged",
    "context_window",
    "output_tokens",
    "max_output_tokens",
  ]);
  // No rollup keeps users, so grouping by them reads raw rows, with their own time and every stored column.
  const raw = rowsOf(data, TOTALS, { spans, filters }, [...names], { groupBy: ["user"] });
  const rows = sql`(SELECT *, ${PLACE_HASH} AS place, at AS time, if(g0 = '', 0, cityHash64(g0)) AS user_hash FROM ${raw})`;
  const meets = sql`${allows(sql`providers`, sql`provider`)} AND ${allows(sql`versions`, sql`version`)}
    AND (wanted_window = 0 OR context_window = wanted_window) AND (wanted_output = 0 OR output_tokens = wanted_output)
    AND (judged AND max_output_tokens IS NULL) >= only_uncapped`;
  const counted = await countSets(data, turnSets, rows, meets);
  return counted.map((turnCount, index) => ({
    ...turnCount,
    onlyLatest: turnSets[index]?.spans.some(({ from }) => from < since),
  }));
}
