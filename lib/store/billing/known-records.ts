import { Plans } from "@/lib/records/billing/plans";
import { PLAN } from "@/lib/records/billing/read-billing";
import type { Turn } from "@/lib/records/types";
import type { Engine } from "../engine";
import { sql } from "../sql";
import { IdFilter } from "./id-filter";
import { type BillingRow, matchedRequests, readBillingRows } from "./table";

const ROWS_AT_ONCE = 100_000;

/** What one process remembers of the billing records, so that a turn which none of them names is written with no look-up. */
export class KnownRecords {
  readonly plans = new Plans();
  /** Grows whenever something is added. */
  version = 0;
  /** How many rows were added that had yet to be applied. */
  readonly unapplied = { actions: 0, plans: 0 };
  readonly #services = new Set<string>();
  readonly #requests = new IdFilter();
  readonly #turns = new IdFilter();
  /** The latest write that was read from the table, and how many of its rows had arrived by then. */
  #last = { written: 0, rows: 0 };

  add(rows: readonly BillingRow[]): void {
    for (const row of rows) {
      const { service, user = "", env = "", ts, billing, revision, request_id, turn_id } = row;
      if (!row.applied) this.unapplied[row.kind === PLAN ? "plans" : "actions"]++;
      if (row.kind === PLAN) {
        if (billing) this.plans.add(service, user, { ts, env: env.toWellFormed(), billing, revision });
        continue;
      }
      this.#services.add(service.toWellFormed());
      if (request_id !== undefined) this.#requests.add(request_id);
      if (turn_id !== undefined) this.#turns.add(turn_id);
      for (const matched of matchedRequests(row)) this.#requests.add(matched);
    }
    this.version++;
  }

  /** Whether a record may name the turn's action. It is never wrong when it says no. */
  mayName({ service, id, request_id }: Turn): boolean {
    return (
      (this.#requests.mayHave(request_id) || this.#turns.mayHave(id)) && this.#services.has(service.toWellFormed())
    );
  }

  /** Writes take turns, so only the last one that was read can have been incomplete, on its way to several shards. */
  async readNew(engine: Engine): Promise<void> {
    const { data } = await engine.query<{ rows: number; later: number }>(sql`
      SELECT countIf(written = ${this.#last.written}) AS rows, countIf(written > ${this.#last.written}) AS later
      FROM billing_records WHERE written >= ${this.#last.written}`);
    const { rows = 0, later = 0 } = data[0] ?? {};
    if (rows === this.#last.rows && later === 0) return;
    for (let from = this.#last.written; ;) {
      const page = await readBillingRows(
        engine,
        sql`billing_records WHERE written >= ${from} ORDER BY written LIMIT ${ROWS_AT_ONCE} WITH TIES`,
      );
      this.add(page);
      const written = page.at(-1)?.written;
      if (written === undefined) return;
      this.#last = { written, rows: page.length - page.findIndex((row) => row.written === written) };
      if (page.length < ROWS_AT_ONCE) return;
      from = written + 1;
    }
  }

  get lastWritten(): number {
    return this.#last.written;
  }
}
