import { type ActionTurn, matchActions } from "@/lib/records/billing/actions";
import { haveSameLabels, type Labels, labelTurn, wasSentRefunded } from "@/lib/records/billing/labels";
import type { Plans } from "@/lib/records/billing/plans";
import { rowKey } from "@/lib/records/spans/merge";
import type { BillingRecord, Turn } from "@/lib/records/types";
import type { Engine } from "../engine";
import { anyOf, during, EPOCH_MS, manyTexts, type Sql, sql } from "../sql";
import {
  type BillingRow,
  IS_PLAN,
  MATCHED_REQUESTS,
  matchedRequests,
  readBillingRows,
  readRows,
  UNHURRIED,
} from "./table";

const CHANGES_AT_ONCE = 20_000;

type StoredTurn = ActionTurn & Labels & { revision: number };

const TURN_COLUMNS = "service id env user request_id billing charged by_plan as_sent revision".split(" ");

const rowName = ({ service, request_id, turn_id, user, env, ts, kind }: BillingRecord): string =>
  [service, request_id, turn_id, user, env, ts, kind].join("\0");

/** Ids that are each looked up once. */
class Ids {
  readonly #seen = new Set<string>();
  #fresh: string[] = [];

  add(id: string | undefined): void {
    if (id === undefined || this.#seen.has(id)) return;
    this.#seen.add(id);
    this.#fresh.push(id);
  }

  takeFresh(): string[] {
    return this.#fresh.splice(0);
  }
}

/**
 * The records and stored turns that bear on these, and on each other. A `turn_id` leads to the `request_id` of its
 * action, and that to further records.
 */
async function loadRelated(
  engine: Engine,
  pending: readonly BillingRow[],
  arriving: readonly Turn[],
): Promise<{ records: BillingRow[]; stored: Map<string, StoredTurn> }> {
  const inServices = sql`service IN ${manyTexts(new Set([...pending, ...arriving].map(({ service }) => service)))}`;
  const records = new Map<string, BillingRow>();
  const stored = new Map<string, StoredTurn>();
  const [requests, turnIds] = [new Ids(), new Ids()];

  const addRecord = (record: BillingRow): void => {
    records.set(rowName(record), record);
    if (record.request_id === undefined) turnIds.add(record.turn_id);
    for (const id of [record.request_id, ...matchedRequests(record)]) requests.add(id);
  };
  const findRecords = (conditions: Sql[]): Promise<BillingRow[]> =>
    readBillingRows(engine, sql`billing_records FINAL WHERE ${inServices} AND NOT ${IS_PLAN} AND ${anyOf(conditions)}`);
  const findTurns = async (column: Sql, ids: string[]): Promise<StoredTurn[]> => {
    if (ids.length === 0) return [];
    const from = sql`turns FINAL WHERE ${column} IN ${manyTexts(ids)} AND ${inServices} AND type = 'turn'`;
    return readRows(engine, TURN_COLUMNS, from);
  };
  const namesTurns = (ids: string[]): Sql => sql`turn_id IN ${manyTexts(ids)}`;

  pending.forEach(addRecord);
  for (const { request_id } of arriving) requests.add(request_id);
  if (arriving.length > 0) (await findRecords([namesTurns(arriving.map(({ id }) => id))])).forEach(addRecord);
  for (;;) {
    const someTurns = turnIds.takeFresh();
    for (const turn of await findTurns(sql`id`, someTurns)) {
      stored.set(rowKey(turn), turn);
      requests.add(turn.request_id);
    }
    const someRequests = requests.takeFresh();
    if (someTurns.length + someRequests.length === 0) break;
    for (const turn of await findTurns(sql`request_id`, someRequests)) stored.set(rowKey(turn), turn);
    const namesRequest = sql`arrayExists(request -> request IN ${manyTexts(someRequests)},
      arrayPushBack(${MATCHED_REQUESTS}, request_id))`;
    (await findRecords([namesRequest, namesTurns(someTurns)])).forEach(addRecord);
    // Only `request_id` has an index. Of a record with both ids, the `turn_id` is searched for if that did not find it.
    const found = new Set(stored.values().map(({ id }) => id));
    for (const { turn_id } of records.values()) if (!found.has(turn_id ?? "")) turnIds.add(turn_id);
  }
  const inOrder = [...records.values()].sort((a, b) => a.revision - b.revision || (a.kind < b.kind ? -1 : 1));
  return { records: inOrder, stored };
}

/** Each copy is one revision above the row that it was made from, so a resend that has come meanwhile still outranks it. */
async function rewriteTurns(engine: Engine, changed: readonly StoredTurn[]): Promise<void> {
  const inOrder = changed.toSorted((a, b) => a.ts - b.ts);
  for (let start = 0; start < inOrder.length; start += CHANGES_AT_ONCE) {
    const some = inOrder.slice(start, start + CHANGES_AT_ONCE);
    const rows = some.map(({ ts, service, id, revision, billing = "", charged, by_plan, as_sent = "" }) => {
      return [ts, service, id, revision, billing, charged?.toString() ?? "", by_plan, as_sent];
    });
    const times = sql`SELECT fromUnixTimestamp64Milli(arrayJoin(
      JSONExtract(${JSON.stringify(some.map(({ ts }) => ts))}, 'Array(Int64)')), 'UTC')`;
    const span = { from: some[0]?.ts ?? 0, to: (some.at(-1)?.ts ?? 0) + 1 };
    await engine.run(sql`INSERT INTO turns
      SELECT stored.* REPLACE (change.5 AS billing, toFloat64OrNull(change.6) AS charged, change.7 AS by_plan,
        change.8 AS as_sent, revision + 1 AS revision)
      FROM (SELECT * FROM turns PREWHERE ${during(span)} AND ts IN (${times})) AS stored
      JOIN (SELECT arrayJoin(JSONExtract(${JSON.stringify(rows)},
        'Array(Tuple(Int64, String, String, UInt64, String, String, Bool, String))')) AS change) AS changes
      ON ${EPOCH_MS} = change.1 AND service = change.2 AND id = change.3 AND revision = change.4
      ${UNHURRIED}, precise_float_parsing = 1`);
  }
}

/** The record's row with what it matched, unless it says so already. */
function noteMatches(record: BillingRow, turns: readonly ActionTurn[]): BillingRow[] {
  const requests = record.request_id === undefined ? turns.flatMap(({ request_id }) => request_id ?? []) : [];
  const matched_requests = requests.length > 0 ? JSON.stringify([...new Set(requests)].sort()) : undefined;
  // Until now no writer knew to look out for these requests. So a second look follows, for turns that slipped past.
  const applied = matched_requests === record.matched_requests;
  const matched_ts = (turns.find(({ user }) => user !== undefined) ?? turns[0])?.ts;
  const isNoted = applied && record.applied && matched_ts === record.matched_ts;
  return isNoted ? [] : [{ ...record, applied, matched_ts, matched_requests }];
}

/**
 * Makes the stored turns agree with the `pending` records, and labels the `arriving` turns in place, for the caller to
 * write. Gives the records' rows to write afterwards.
 */
export async function applyActions(
  engine: Engine,
  plans: Plans,
  pending: readonly BillingRow[],
  arriving: readonly Turn[],
): Promise<BillingRow[]> {
  const { records, stored } = await loadRelated(engine, pending, arriving);
  const current = new Map<string, ActionTurn & Labels>(stored);
  for (const turn of arriving) {
    const earlier = current.get(rowKey(turn));
    if (earlier && wasSentRefunded(earlier) && !wasSentRefunded(turn)) continue;
    if (turn.type === "turn") current.set(rowKey(turn), turn);
    else current.delete(rowKey(turn));
  }

  const matches = matchActions(records, [...current.values()]);
  const changed: StoredTurn[] = [];
  for (const [key, turn] of current) {
    const labels = labelTurn(turn, matches.payments.get(turn), plans.find(turn));
    const row = stored.get(key);
    if (turn !== row) Object.assign(turn, labels);
    else if (!haveSameLabels(row, labels)) changed.push({ ...row, ...labels });
  }
  await rewriteTurns(engine, changed);
  return records.flatMap((record) => noteMatches(record, matches.turns.get(record) ?? []));
}
