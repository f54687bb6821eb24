import { matching } from "@/lib/store/filters";
import { IS_CALL } from "@/lib/store/rollups/symptoms";
import { IS_BROKEN, IS_RECORD, IS_RETRY, IS_TURN } from "@/lib/store/rollups/turn-facts";
import { startHolding } from "@/lib/store/span-tree";
import {
  aliased,
  allOf,
  anyOf,
  columns,
  during,
  EPOCH_MS,
  identifier,
  instant,
  joined,
  type Sql,
  sql,
} from "@/lib/store/sql";
import type { Span } from "@/lib/time/units";
import type { Dataset, Selection } from "./dataset";
import { IS_RECOVERED, IS_UNDELIVERED, standsForOwed, TURN_KEY, withFates } from "./fates";
import { hull, intersection } from "./findings/spans";
import { recordsInSets } from "./findings/turn-sets";
import { LISTED_COLUMNS, LISTED_FIELDS, type ListedRow, type ListedTurn, makeTurnLister } from "./listed-turn";
import { HIGHEST_LIMIT } from "./parameters";
import { IS_PARTIAL, IS_UNDISCOUNTED, IS_UNPRICED, PRICE_COLUMNS, priced } from "./priced";
import { type Cursor, encodeCursor, type TurnKind, type TurnSearch } from "./turn-search";

const FIRST_LOOK_ROWS = 20_000;
const WIDENING = 8;

/** Few enough turns that fetching them by time beats reading the stretch that they span. */
const SCATTERED = 500;

/** For each kind, what it asks of the stored row, of the action's retries and of the price. */
const KINDS: Record<TurnKind, { stored?: Sql; retries?: Sql; price?: Sql }> = {
  judged: { stored: sql`judged` },
  calls: { stored: IS_CALL },
  retry: { stored: IS_RETRY },
  recovered: { stored: IS_BROKEN, retries: IS_RECOVERED },
  broke_again: { stored: IS_BROKEN, retries: sql`NOT ${IS_RECOVERED} AND NOT ${IS_UNDELIVERED}` },
  undelivered: { stored: IS_BROKEN, retries: IS_UNDELIVERED },
  owed: {},
  unpriced: { price: IS_UNPRICED },
  partial: { price: IS_PARTIAL },
  undiscounted: { price: IS_UNDISCOUNTED },
  with_readings: {},
};

export interface TurnPage {
  turns: ListedTurn[];
  next: string | null;
}

/** What the stored row alone must satisfy. */
function storedMatch(data: Dataset, selection: Selection, search: TurnSearch): Sql {
  const { only = [], exact = [], ranges = [], sets, after } = search;
  return allOf([
    sets || only.includes("with_readings") ? IS_RECORD : IS_TURN,
    only.includes("owed") ? standsForOwed(data, selection) : matching(selection.filters),
    after && sql`(ts, service, id) < (${instant(after[0])}, ${after[1]}, ${after[2]})`,
    ...only.map((kind) => KINDS[kind].stored),
    ...exact.map(([field, value]) => sql`${identifier(field)} = ${value}`),
    ...Map.groupBy(ranges, ([field]) => field)
      .values()
      .map((alike) =>
        anyOf(alike.map(([field, least, most]) => sql`${identifier(field)} BETWEEN ${least} AND ${most}`)),
      ),
  ]);
}

/** The FROM and WHERE of the matching turns within `when`. Retries and prices are joined only where they are needed. */
function matchingTurns(
  data: Dataset,
  selection: Selection,
  search: TurnSearch,
  { span, when = during(span) }: { span: Span; when?: Sql },
  wanted: "times" | "everything",
): Sql {
  const onRetries = (search.only ?? []).flatMap((kind) => KINDS[kind].retries ?? []);
  const onPrice = (search.only ?? []).flatMap((kind) => KINDS[kind].price ?? []);
  const needsPrice = wanted === "everything" || onPrice.length > 0;

  const fields = [columns(wanted === "everything" ? LISTED_FIELDS : ["ts", "provider", "model"])];
  if (needsPrice) fields.push(aliased(PRICE_COLUMNS));
  if (onRetries.length > 0) fields.push(sql`${TURN_KEY} AS turn`);

  const inSets =
    search.sets &&
    sql`(ts, service, id) GLOBAL IN (SELECT ts, service, id FROM ${recordsInSets(data, search.sets, when)})`;
  let rows = sql`(SELECT ${joined(fields)} FROM turns FINAL WHERE ${allOf([when, storedMatch(data, selection, search), inSets])})`;
  if (onRetries.length > 0)
    rows = sql`(SELECT * FROM ${withFates(data, { ...span, filters: selection.filters }, rows)} WHERE ${allOf(onRetries)})`;
  return sql`FROM ${needsPrice ? priced(data, selection, rows) : rows} WHERE ${allOf(onPrice)}`;
}

/** The times of the newest matches. It reads few columns, and looks further back only while it must. */
async function newestTimes(data: Dataset, selection: Selection, search: TurnSearch, count: number): Promise<number[]> {
  const times: number[] = [];
  let to = Math.min(selection.to, (search.after?.[0] ?? selection.to) + 1);
  for (let rows = Math.max(FIRST_LOOK_ROWS, 2 * count); to > selection.from && times.length < count; rows *= WIDENING) {
    const from = startHolding(data.days, { from: selection.from, to }, rows);
    const answer = await data.engine.query<{ at: number }>(sql`
      SELECT ${EPOCH_MS} AS at ${matchingTurns(data, selection, search, { span: { from, to } }, "times")}
      ORDER BY at DESC LIMIT ${count - times.length}`);
    for (const { at } of answer.data) times.push(at);
    to = from;
  }
  return times;
}

/** How many turns `listTurns` would give in all. */
export async function countTurns(data: Dataset, selection: Selection, search: TurnSearch): Promise<number> {
  const narrowed = narrowToSets(selection, search);
  const answer = await data.engine.query<{ turns: number }>(sql`
    SELECT count() AS turns ${matchingTurns(data, narrowed, { ...search, after: undefined }, { span: narrowed }, "times")}`);
  return answer.data[0]?.turns ?? 0;
}

function narrowToSets(selection: Selection, { sets }: TurnSearch): Selection {
  return sets?.length ? { ...selection, ...intersection(selection, hull(sets.map((set) => set.span))) } : selection;
}

function cursorOf(turn: ListedTurn): Cursor {
  return [Date.parse(turn.ts), turn.service, turn.id];
}

/** Newest first. It finds the page's times from few columns, and only then fetches and prices those turns. */
export async function listTurns(
  data: Dataset,
  selection: Selection,
  search: TurnSearch,
  limit: number,
): Promise<TurnPage> {
  if (search.sets?.length === 0) return { turns: [], next: null };
  const narrowed = narrowToSets(selection, search);
  const times = await newestTimes(data, narrowed, search, limit + 1);
  const [newest, oldest] = [times[0], times.at(-1)];
  if (newest === undefined || oldest === undefined) return { turns: [], next: null };

  const page = { from: oldest, to: newest + 1 };
  const when = allOf([
    during(page),
    times.length <= SCATTERED && sql`ts IN (SELECT fromUnixTimestamp64Milli(arrayJoin(${times}), 'UTC'))`,
  ]);
  const answer = await data.engine.query<ListedRow>(sql`
    SELECT ${LISTED_COLUMNS} ${matchingTurns(data, narrowed, search, { span: page, when }, "everything")}
    ORDER BY ts DESC, service DESC, id DESC LIMIT ${limit + 1}`);
  const turns = answer.data.slice(0, limit).map(makeTurnLister(data.prices));
  const last = turns.at(-1);
  return {
    turns,
    next: last && Math.max(times.length, answer.data.length) > limit ? encodeCursor(cursorOf(last)) : null,
  };
}

/** Every matching turn, newest first, a page at a time. */
export async function* allTurns(data: Dataset, selection: Selection, search: TurnSearch): AsyncGenerator<ListedTurn[]> {
  for (let after = search.after; ;) {
    const { turns, next } = await listTurns(data, selection, { ...search, after }, HIGHEST_LIMIT);
    const last = turns.at(-1);
    yield turns;
    if (!next || !last) return;
    after = cursorOf(last);
  }
}
