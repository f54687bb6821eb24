import { Failure, messageOf } from "@/lib/failure";
import type { StoredRecord } from "@/lib/records/types";
import { DAY } from "@/lib/time/units";
import { nextMicrosecond } from "./clock";
import type { Engine } from "./engine";
import { GroupCommit } from "./group-commit";
import { type Column, nativeBlock } from "./native-block";
import { EPOCH_MS, identifier, instant, sql } from "./sql";

const MOST_WAITING_RECORDS = 100_000;

/** Added to a refunded turn's revision, so that only another refund can replace it. Above any arrival time. */
const REFUNDED = 2 ** 52;

/** Durable, shared writes to one table of records. */
export class TableWriter {
  readonly #timed = new GroupCommit<StoredRecord>((records) => this.#insert(records), MOST_WAITING_RECORDS);
  readonly #untimed = new GroupCommit<StoredRecord>(async (records) => {
    await this.#adoptEarlierTimes(records);
    await this.write(records);
  }, MOST_WAITING_RECORDS);

  private constructor(
    private readonly engine: Engine,
    private readonly table: string,
    private readonly columns: readonly Column[],
  ) {}

  static async open(engine: Engine, table: string): Promise<TableWriter> {
    const { data } = await engine.query<Column>(sql`DESCRIBE ${identifier(table)}`);
    return new TableWriter(engine, table, data);
  }

  /** Resolves once the records are on disk. */
  write(records: readonly StoredRecord[]): Promise<void> {
    return this.#timed.add(records);
  }

  /** For records with an id but no time of their own. They queue apart, so only they wait for the look-up. */
  writeUntimed(records: readonly StoredRecord[]): Promise<void> {
    return this.#untimed.add(records);
  }

  async #insert(records: StoredRecord[]): Promise<void> {
    // Rows that tie on revision within one insert keep their order, and the engine keeps the last.
    const arrival = nextMicrosecond();
    const block = nativeBlock(this.columns, records.length, (name) =>
      name === "revision"
        ? records.map((record) => ("billing" in record && record.billing === "refunded" ? arrival + REFUNDED : arrival))
        : records.map((record) => record[name as keyof StoredRecord]),
    );
    await this.engine.insert(this.table, block).catch(unavailable);
  }

  /** A resend must land on the key of its first copy, which includes that copy's time. */
  async #adoptEarlierTimes(records: StoredRecord[]): Promise<void> {
    const { data } = await this.engine
      .query<{ service: string; id: string; at: number }>(sql`
        SELECT service, id, max(${EPOCH_MS}) AS at FROM ${identifier(this.table)}
        WHERE ts >= ${instant(Date.now() - DAY)} AND id IN ${records.map((record) => record.id)}
        GROUP BY service, id`)
      .catch(unavailable);
    const times = new Map(data.map((row) => [keyOf(row), row.at]));
    for (const record of records) {
      const key = keyOf(record);
      record.ts = times.get(key) ?? record.ts;
      times.set(key, record.ts);
    }
  }
}

function keyOf({ service, id }: { service: string; id: string }): string {
  return `${service.length}:${service}${id}`.toWellFormed();
}

function unavailable(cause: unknown): never {
  const full = /ENOSPC|NOT_ENOUGH_SPACE|No space left/.test(messageOf(cause));
  throw new Failure(503, `${full ? "The disk is full" : "The records could not be stored"}. Send them again.`, {
    cause,
  });
}
