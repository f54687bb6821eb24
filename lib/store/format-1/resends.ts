import { isTurn, type StoredRecord } from "@/lib/records/types";
import type { Engine } from "../engine";
import { GroupCommit } from "../group-commit";
import type { Locks } from "../locks";
import { sql } from "../sql";
import { unavailable } from "../table-writer";
import { matchToFormat1Rows } from "./matching";

const MOST_WAITING_BATCHES = 100;

interface Waiting {
  records: readonly StoredRecord[];
  write(): Promise<void>;
}

/** Keeps a line that format 1 stored from counting twice when it is sent again. */
export class Format1Resends {
  /** One group at a time, here and across replicas, or two lines could be matched to one row. */
  readonly #queue = new GroupCommit<Waiting>(
    (batches) => this.locks.hold("format 1 look-up", () => this.#matchAndWrite(batches)),
    MOST_WAITING_BATCHES,
  );

  #lastTimes = new Map<string, number>();

  constructor(
    private readonly engine: Engine,
    private readonly locks: Locks,
  ) {}

  async loadLastTimes(): Promise<void> {
    const { data } = await this.engine.query<{ service: string; last_ts: number }>(
      sql`SELECT service, max(last_ts) AS last_ts FROM format_1_ids GROUP BY service`,
    );
    this.#lastTimes = new Map(data.map(({ service, last_ts }) => [service, last_ts]));
  }

  /** Whether the record is old enough to be one. */
  mayInclude({ service, ts }: StoredRecord): boolean {
    return ts <= (this.#lastTimes.get(service) ?? 0);
  }

  /** Gives the resends among `records` their old ids, and then calls `write`, which must store them. */
  matchBefore(records: readonly StoredRecord[], write: () => Promise<void>): Promise<void> {
    return records.length === 0 ? write() : this.#queue.add([{ records, write }]);
  }

  async #matchAndWrite(batches: readonly Waiting[]): Promise<void> {
    const records = batches.flatMap((batch) => batch.records);
    const tables = [
      ["turns", records.filter(isTurn)],
      ["events", records.filter((record) => !isTurn(record))],
    ] as const;
    for (const [table, some] of tables) {
      if (some.length > 0) await matchToFormat1Rows(this.engine, table, some).catch(unavailable);
    }
    // All must have ended before the next look-up, even if one fails.
    const writes = batches.map(({ write }) => write());
    await Promise.allSettled(writes);
    await Promise.all(writes);
  }
}
