import { DAY, SECOND } from "@/lib/time/units";
import { ndjson, type TestServer } from "@/tests/support/server";
import { report } from "../report";

/** One answer of the API can list this many groups. */
const MOST_BATCHES = 10_000;
const BATCH_SPACING = 20 * SECOND;

/** Prints a count that must be zero, and fails the run if it is not. */
export function reportFaults(what: string, faults: number, unit: string, note = ""): void {
  report(what, faults, unit, { atMost: 0 }, note);
  if (faults > 0) process.exitCode = 1;
}

/** A shipper that retries whatever was not acknowledged, and remembers what was. */
export class Ledger {
  readonly #start = Date.now() - 3 * DAY;
  readonly #acknowledged = new Set<number>();
  readonly #unanswered: number[] = [];
  #batches = 0;
  /** Posts that got no 200, by status; 0 is no answer. */
  readonly refusals = new Map<number, number>();

  constructor(
    private readonly server: TestServer,
    private readonly batchSize: number,
  ) {}

  /** Batches take turns at the three ways in which a resent turn is recognised: by id and time, by id, and by content. */
  #body(batch: number): string {
    const turns = Array.from({ length: this.batchSize }, (_, index) => ({
      id: batch % 3 === 2 ? undefined : `${batch}-${index}`,
      ts: batch % 3 === 1 ? undefined : this.#start + batch * BATCH_SPACING + index,
      service: "ledger",
      session: String(batch),
      model: "gpt-4o",
      stop_reason: index % 50 === 0 ? "length" : "stop",
      // Its sum tells when a lost turn and a doubled one leave the count right.
      cost_usd: index + 1,
    }));
    return ndjson(turns);
  }

  /** Posts a batch that is owed, or else a new one. Resolves with the answer, if one came. */
  async post(): Promise<Response | undefined> {
    if (this.#batches >= MOST_BATCHES) throw new Error("The ledger is full");
    const batch = this.#unanswered.shift() ?? this.#batches++;
    const response = await this.server.post(this.#body(batch)).catch(() => undefined);
    const answer = await response
      ?.clone()
      .json()
      .catch(() => undefined);
    if (answer?.accepted === this.batchSize) {
      this.#acknowledged.add(batch);
    } else {
      const status = answer && response ? response.status : 0;
      this.refusals.set(status, (this.refusals.get(status) ?? 0) + 1);
      this.#unanswered.push(batch);
    }
    return response;
  }

  /** Resends what is owed. An acknowledged batch is never sent again, since that would hide its loss. */
  async settle(): Promise<void> {
    for (let owed = this.#unanswered.length; owed > 0; owed--) await this.post();
    if (this.#unanswered.length > 0) throw new Error(`Resends are still refused:\n${this.server.output}`);
  }

  /** Compares what was acknowledged with each batch's raw rows, and with the total that the rollups give. */
  async audit(): Promise<{ acknowledged: number; lost: number; doubled: number }> {
    const all = { from: String(this.#start), service: "ledger" };
    const { rows, total } = await this.server.read("cost", {
      ...all,
      group_by: "session",
      limit: String(MOST_BATCHES),
    });
    const rolledUp = (await this.server.read("truncation", all)).total.turns;
    const stored = new Map<number, { turns: number; cost_usd: number }>();
    for (const row of rows) stored.set(Number(row.group.session), row);

    const size = this.batchSize;
    let [lost, doubled] = [Math.max(0, total.turns - rolledUp), Math.max(0, rolledUp - total.turns)];
    for (const batch of this.#acknowledged) {
      const { turns = 0, cost_usd = 0 } = stored.get(batch) ?? {};
      const swapped = Number(turns === size && cost_usd !== (size * (size + 1)) / 2);
      lost += Math.max(0, size - turns) + swapped;
      doubled += Math.max(0, turns - size) + swapped;
    }
    return { acknowledged: size * this.#acknowledged.size, lost, doubled };
  }

  async reportAudit(): Promise<void> {
    const { acknowledged, lost, doubled } = await this.audit();
    const note = `${lost} lost and ${doubled} doubled of ${acknowledged.toLocaleString("en")}`;
    reportFaults("  Acknowledged turns lost or doubled", lost + doubled, "turns", note);
    const dropping = [...this.refusals].filter(([status]) => status !== 0 && status !== 503);
    if (dropping.length > 0)
      reportFaults("  Answers on which a shipper drops a batch", dropping.length, "kinds", dropping.join(" "));
  }
}
