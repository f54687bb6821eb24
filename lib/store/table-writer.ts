import { Failure, messageOf } from "@/lib/failure";
import { wasSentRefunded } from "@/lib/records/billing/labels";
import { columnSplitter } from "@/lib/records/by-name";
import { mergePieces, type TurnPiece } from "@/lib/records/pieces";
import { rowKey } from "@/lib/records/spans/merge";
import type { StoredRecord } from "@/lib/records/types";
import { DAY } from "@/lib/time/units";
import { nextMicrosecond } from "./clock";
import { countDays, DAYS_PER_INSERT, DayBudget, splitByDays } from "./day-counts";
import type { Engine } from "./engine";
import { GroupCommit } from "./group-commit";
import { inLane, LANE_SESSIONS } from "./lanes";
import { type Locks, ONLY_REPLICA } from "./locks";
import { ofSameService, within } from "./look-up";
import { type Column, nativeBlock } from "./native-block";
import { RecentIds } from "./recent-ids";
import { turnsRelatedTo } from "./related-turns";
import { REFUNDED } from "./revision";
import { EPOCH_MS, identifier, manyTexts, sql } from "./sql";

const MOST_WAITING_RECORDS = 100_000;

type Write = (records: readonly StoredRecord[]) => Promise<void>;

/** Durable, shared writes to one table of records. */
export class TableWriter {
  /** How many records this process has been asked to write. */
  written = 0;
  readonly #write: Write;
  readonly #splitColumns: (records: readonly StoredRecord[]) => unknown[][];
  readonly #dayBudget = new DayBudget();
  readonly #timed = new GroupCommit<StoredRecord>((records) => this.#insert(records), MOST_WAITING_RECORDS);
  readonly #history = new GroupCommit<StoredRecord>((records) => this.#insertByDays(records), MOST_WAITING_RECORDS);
  readonly #recentIds = new RecentIds();
  readonly #untimed = this.#afterLookUp<StoredRecord>((records) =>
    adoptEarlierTimes(this.engine, this.table, records, this.#recentIds),
  );
  readonly #pieces = this.#afterLookUp<TurnPiece>(async (lines) =>
    mergePieces(await turnsRelatedTo(this.engine, lines, this.#recentIds).catch(unavailable), lines),
  );

  private constructor(
    private readonly engine: Engine,
    private readonly locks: Locks,
    private readonly table: string,
    private readonly columns: readonly Column[],
    wrap: (write: Write) => Write,
  ) {
    this.#splitColumns = columnSplitter(columns.map(({ name }) => name));
    this.#write = wrap((records) => this.#enqueue(records));
  }

  /** `wrap` adds a step that every record goes through on its way into the table. */
  static async open(
    engine: Engine,
    locks: Locks,
    table: string,
    wrap = (write: Write): Write => write,
  ): Promise<TableWriter> {
    const { data } = await engine.query<Column>(sql`DESCRIBE ${identifier(table)}`);
    const writer = new TableWriter(engine, locks, table, data, wrap);
    await writer.reload();
    return writer;
  }

  /** Must follow when rows with new ids have entered the table some other way, as in a restore. */
  async reload(): Promise<void> {
    // A replica cannot know what the others write, so it always looks up.
    if (this.locks !== ONLY_REPLICA) return;
    const { data } = await this.engine.query<{ newest: number }>(
      sql`SELECT toUnixTimestamp64Milli(max(ts)) AS newest FROM ${identifier(this.table)}`,
    );
    this.#recentIds.startAfter(data[0]?.newest ?? Number.POSITIVE_INFINITY);
  }

  /** Resolves once the records are on disk. */
  write(records: readonly StoredRecord[]): Promise<void> {
    this.written += records.length;
    return this.#write(records);
  }

  #enqueue(records: readonly StoredRecord[]): Promise<void> {
    this.#recentIds.add(records);
    return this.#dayBudget.admits(countDays(records), Date.now())
      ? inLane("ingest", () => this.#timed.add(records))
      : inLane("history", () => this.#writeHistory(records));
  }

  /** Records of many days are slow to insert, so they go a few days at a time, apart from live traffic. */
  async #writeHistory(records: readonly StoredRecord[]): Promise<void> {
    for (const share of splitByDays(records, ({ ts }) => ts, LANE_SESSIONS.history * DAYS_PER_INSERT)) {
      await this.#history.add(share);
    }
  }

  async #insertByDays(records: StoredRecord[]): Promise<void> {
    const results = await Promise.allSettled(splitByDays(records, ({ ts }) => ts).map((share) => this.#insert(share)));
    for (const result of results) if (result.status === "rejected") throw result.reason;
  }

  /** For records with an id but no time of their own. They queue apart, so only they wait for the look-up. */
  writeUntimed(records: readonly StoredRecord[]): Promise<void> {
    return this.#untimed.add(records);
  }

  /** For lines that each tell part of a call. They merge with what earlier lines left in the table. */
  async writePieces(lines: readonly TurnPiece[]): Promise<void> {
    if (countDays(lines.map(({ turn }) => turn)).size <= DAYS_PER_INSERT) return this.#pieces.add(lines);
    // Other senders' lines get their turn between the shares.
    for (const share of splitByDays(lines, ({ turn }) => turn.ts)) await this.#pieces.add(share);
  }

  /** Replicas take turns, or each could miss in its look-up what the other is about to write. */
  #afterLookUp<Item>(lookUp: (items: Item[]) => Promise<readonly StoredRecord[]>): GroupCommit<Item> {
    return new GroupCommit(
      (items) => this.locks.hold(`${this.table} look-up`, async () => this.write(await lookUp(items))),
      MOST_WAITING_RECORDS,
    );
  }

  async #insert(arrived: StoredRecord[]): Promise<void> {
    const records = this.table === "turns" ? dropReplaced(arrived) : arrived;
    const arrival = nextMicrosecond();
    const values = this.#splitColumns(records);
    const block = nativeBlock(this.columns, records.length, (name, index) =>
      name === "revision" ? records.map((record) => arrival + rank(record)) : (values[index] as unknown[]),
    );
    await this.engine.insert(this.table, block, "Native", countDays(records)).catch(unavailable);
  }
}

/** What is added to its revision, so that only a refund replaces a refund. */
function rank(record: StoredRecord): number {
  return "billing" in record && wasSentRefunded(record) ? REFUNDED : 0;
}

/** Copies in one insert would tie on revision, and the engine is spared sorting them out of a large insert of turns. */
function dropReplaced(turns: StoredRecord[]): StoredRecord[] {
  if (new Set(turns.map(({ id }) => id)).size === turns.length) return turns;
  const kept = new Map<string, StoredRecord>();
  for (const turn of turns) {
    const key = rowKey(turn);
    if (rank(turn) >= rank(kept.get(key) ?? turn)) kept.set(key, turn);
  }
  return [...kept.values()];
}

/** A resend must land on the key of its first copy, which includes that copy's time. */
export async function adoptEarlierTimes<Item extends StoredRecord>(
  engine: Engine,
  table: string,
  records: Item[],
  recentIds?: RecentIds,
): Promise<Item[]> {
  const sought = records.filter(({ id, ts }) => recentIds?.mayHave(id, ts - DAY) ?? true);
  const times = sought.length === 0 ? new Map<string, number>() : await findTimes(engine, table, sought);
  for (const record of records) {
    const key = keyOf(record);
    const earlier = times.get(key);
    if (earlier !== undefined && Math.abs(earlier - record.ts) <= DAY) record.ts = earlier;
    times.set(key, record.ts);
  }
  return records;
}

async function findTimes(
  engine: Engine,
  table: string,
  records: readonly StoredRecord[],
): Promise<Map<string, number>> {
  const { data } = await engine
    .query<{ service: string; id: string; at: number }>(sql`
        SELECT service, id, max(${EPOCH_MS}) AS at FROM ${identifier(table)}
        WHERE ${within(records.map(({ ts }) => ({ from: ts - DAY, to: ts + DAY + 1 })))} AND ${ofSameService(records)} AND id IN ${manyTexts(records.map((record) => record.id))}
        GROUP BY service, id`)
    .catch(unavailable);
  return new Map(data.map((row) => [keyOf(row), row.at]));
}

function keyOf({ service, id }: { service: string; id: string }): string {
  return `${service.length}:${service}${id}`.toWellFormed();
}

export function unavailable(cause: unknown): never {
  const full = /ENOSPC|NOT_ENOUGH_SPACE|No space left/.test(messageOf(cause));
  throw new Failure(503, `${full ? "The disk is full" : "The records could not be stored"}. Send them again.`, {
    cause,
  });
}
