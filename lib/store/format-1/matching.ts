import type { StoredRecord } from "@/lib/records/types";
import { DAY, floorTo, type Span } from "@/lib/time/units";
import type { Engine } from "../engine";
import { ofSameService, within } from "../look-up";
import { RECORD_COLUMNS } from "../record-columns";
import { columns, EPOCH_MS, identifier, manyTexts, sql } from "../sql";
import { HAS_FORMAT_1_ID } from "./upgrade";

/** Rows that name two different ones of these came from two different lines, however those were read. */
const SENDER = ["env", "instance", "session", "user"];

/** Of several rows that a line could be, it is most likely the one that has all of these in common with it. */
const LIKENESS = [...SENDER, "route", "billing", "stop_reason", "input_tokens", "output_tokens", "title"];

type Fields = Record<string, unknown>;

interface Row extends Fields {
  ts: number;
  service: string;
  id: string;
  matched_id: string;
  has_format_1_id: boolean;
}

const valueIn = (record: object, field: string): unknown => (record as Fields)[field] ?? "";

function keyBy(record: object, fields: readonly string[]): string {
  return JSON.stringify(fields.map((field) => String(valueIn(record, field)).toWellFormed()));
}

/** The part of each day that the records cover. */
function spansHolding(records: readonly StoredRecord[]): Span[] {
  const days = new Map<number, Span>();
  for (const { ts } of records) {
    const span = days.get(floorTo(ts, DAY));
    days.set(floorTo(ts, DAY), { from: Math.min(span?.from ?? ts, ts), to: Math.max(span?.to ?? 0, ts + 1) });
  }
  return [...days.values()];
}

async function rowsBeside(engine: Engine, table: "turns" | "events", records: readonly StoredRecord[]): Promise<Row[]> {
  const names = ["service", "id", "matched_id", "type", "model", ...LIKENESS];
  const times = manyTexts(new Set(records.map(({ ts }) => String(ts))));
  const { data } = await engine.query<Row>(sql`
    SELECT ${EPOCH_MS} AS ts, ${columns(names.filter((name) => name in RECORD_COLUMNS[table]))},
      toBool(${HAS_FORMAT_1_ID}) AS has_format_1_id
    FROM ${identifier(table)} FINAL
    WHERE ${within(spansHolding(records))} AND ${ofSameService(records)} AND toString(${EPOCH_MS}) IN ${times}
      AND (${HAS_FORMAT_1_ID} OR id IN ${manyTexts(records.map(({ id }) => id))})
    ORDER BY id DESC`);
  return data;
}

function groupBy(rows: readonly Row[], fields: readonly string[]): Map<string, Row[]> {
  const groups = new Map<string, Row[]>();
  for (const row of rows) {
    const key = keyBy(row, fields);
    if (!groups.get(key)?.push(row)) groups.set(key, [row]);
  }
  return groups;
}

function couldBe(row: Row, record: StoredRecord): boolean {
  return SENDER.every((field) => !row[field] || !valueIn(record, field) || row[field] === valueIn(record, field));
}

const IDENTITY = ["ts", "service", "id"];
const MOMENT = ["ts", "service", "type", "model"];

/**
 * Gives each record that format 1 stored under a made-up id that id again, so that it replaces its row. A row is
 * matched once, to a line of its service, time and model, and then remembers that line.
 */
export async function matchToFormat1Rows(
  engine: Engine,
  table: "turns" | "events",
  records: readonly StoredRecord[],
): Promise<void> {
  const rows = await rowsBeside(engine, table, records);
  const storedIds = new Map(rows.map((row) => [keyBy({ ...row, id: row.matched_id || row.id }, IDENTITY), row.id]));
  for (const fields of [[...MOMENT, ...LIKENESS], MOMENT]) {
    const unmatched = groupBy(
      rows.filter((row) => row.has_format_1_id && row.matched_id === ""),
      fields,
    );
    for (const record of records) {
      const identity = keyBy(record, IDENTITY);
      const candidates = storedIds.has(identity) ? [] : (unmatched.get(keyBy(record, fields)) ?? []);
      const index = candidates.findLastIndex((row) => couldBe(row, record));
      const [row] = index === -1 ? [] : candidates.splice(index, 1);
      if (!row) continue;
      row.matched_id = record.id;
      storedIds.set(identity, row.id);
    }
  }
  for (const record of records) {
    const id = storedIds.get(keyBy(record, IDENTITY)) ?? record.id;
    if (id !== record.id) Object.assign(record, { id, matched_id: record.id });
  }
}
