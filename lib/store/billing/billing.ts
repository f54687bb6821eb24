import { setTimeout as sleep } from "node:timers/promises";
import type { BillingRecord, Turn } from "@/lib/records/types";
import { SECOND } from "@/lib/time/units";
import { catchUpWith, nextMicrosecond } from "../clock";
import type { Engine } from "../engine";
import { GroupCommit } from "../group-commit";
import { inLane } from "../lanes";
import { type Locks, ONLY_REPLICA, takingTurns } from "../locks";
import { type Column, nativeBlock } from "../native-block";
import { sql } from "../sql";
import { adoptEarlierTimes, unavailable } from "../table-writer";
import { applyActions } from "./apply-actions";
import { findStretches, markPlansApplied, relabelStretch } from "./apply-plans";
import { KnownRecords } from "./known-records";
import { BILLING_TABLE, type BillingRow, IS_PLAN, readBillingRows } from "./table";

const MOST_WAITING = 100_000;
const RECORDS_AT_ONCE = 100_000;
const MANY_PLANS = 1000;
const LONGEST_GATHERING = 15 * SECOND;

type WriteTurns = (turns: readonly Turn[]) => Promise<void>;

/** How many records have yet to take effect. */
export interface Unapplied {
  actions: number;
  plans: number;
}

/** Runs `work` for all who wait, starting after the last of them has asked. It must not queue behind slow reads. */
function shared(work: () => Promise<void>): () => Promise<void> {
  const commit = new GroupCommit<null>(() => inLane("snapshots", work), Number.POSITIVE_INFINITY);
  return () => commit.add([null]);
}

/** Stores billing records, and keeps the `billing` and `charged` of stored turns in step with them. See docs/storage.md. */
export class BillingStore {
  /** Plans are being applied to much of history, so what is worked out from it now would not last. */
  isRelabelling = false;
  #known = new KnownRecords();
  /** What `#known.unapplied` was when the table last had nothing pending. */
  #done: Unapplied = { actions: 0, plans: 0 };
  /** Another replica, or a write that seemed to fail, may have added records. */
  #mayBeBehind: boolean;
  readonly #timed = new GroupCommit<BillingRecord>((records) => this.#insert(records), MOST_WAITING);
  readonly #untimed = new GroupCommit<BillingRecord>((records) => this.#insertUntimed(records), MOST_WAITING);
  readonly #namedTurns = new Map<WriteTurns, GroupCommit<Turn>>();
  readonly #readNew = shared(() => this.#known.readNew(this.engine));
  readonly #applyPendingActions = shared(() => this.#applyActions());
  readonly #writing: <Result>(work: () => Promise<Result>) => Promise<Result>;

  /** Runs `work` while no stored turn is being relabelled, on any replica. */
  readonly alone: <Result>(work: () => Promise<Result>) => Promise<Result>;

  private constructor(
    private readonly engine: Engine,
    private readonly locks: Locks,
    private readonly columns: readonly Column[],
  ) {
    this.#mayBeBehind = locks !== ONLY_REPLICA;
    this.#writing = takingTurns(locks, "billing writes");
    this.alone = takingTurns(locks, "billing labels");
  }

  static async open(engine: Engine, locks: Locks): Promise<BillingStore> {
    const billing = new BillingStore(engine, locks, (await engine.query<Column>(sql`DESCRIBE billing_records`)).data);
    await billing.#readNew();
    return billing;
  }

  /** Reads the table afresh, after rows were removed from it or restored to it. */
  async reload(): Promise<void> {
    const known = new KnownRecords();
    await known.readNew(this.engine);
    await this.#writing(async () => {
      await known.readNew(this.engine);
      this.#known = known;
      this.#done = { actions: 0, plans: 0 };
    });
  }

  /** Resolves once the records are on disk. They take effect through `applyActions` and `applyPlans`. */
  write(records: readonly BillingRecord[]): Promise<void> {
    return this.#timed.add(records);
  }

  /** For records with an id but no time of their own. */
  writeUntimed(records: readonly BillingRecord[]): Promise<void> {
    return this.#untimed.add(records);
  }

  /**
   * Labels turns and has `write` store them. A record that arrives meanwhile may miss them when it is applied, so they
   * are looked at again afterwards. One of the two always sees the other.
   */
  async writeTurns(turns: readonly Turn[], write: WriteTurns): Promise<void> {
    if (turns.length === 0) return;
    const known = this.#known;
    const { version } = known;
    if (!known.plans.isEmpty) for (const turn of turns) this.#labelByPlan(turn);
    const [named, others] = splitByIds(turns, (turn) => known.mayName(turn));
    await Promise.all([write(others), this.#writeNamed(named, write)]);
    await this.#catchUp().catch(unavailable);
    if (this.#known === known && known.version === version) return;
    const [missed] = splitByIds(others, (turn) => this.#labelByPlan(turn) || this.#known.mayName(turn));
    await this.writeTurns(missed, write);
  }

  /** Resolves once every record that names an action, and was acknowledged before the call, shows in the turns. */
  async applyActions(): Promise<void> {
    await this.#catchUp();
    if (this.#known.unapplied.actions > this.#done.actions) await this.#applyPendingActions();
  }

  /** Each pass goes through all of history, so an import's plans are left to gather while more keep coming. */
  async applyPlansOnceGathered(signal: AbortSignal): Promise<void> {
    const deadline = Date.now() + LONGEST_GATHERING;
    for (let seen = this.#done.plans; seen < this.#known.unapplied.plans && Date.now() < deadline && !signal.aborted;) {
      seen = this.#known.unapplied.plans;
      await sleep(SECOND);
    }
    await this.applyPlans(signal);
  }

  /** Relabels the stored turns that new plans reach back over, unless another replica is at it. */
  async applyPlans(signal?: AbortSignal): Promise<void> {
    await this.#catchUp();
    const [done, seen] = [this.#done, this.#known.unapplied.plans];
    if (seen === done.plans) return;
    await this.locks.unlessHeld("billing plans", async () => {
      const upTo = await this.#writing(() => this.#nextWrite());
      this.isRelabelling = seen - done.plans >= MANY_PLANS;
      try {
        const stretches = await this.alone(() => findStretches(this.engine, upTo));
        this.isRelabelling ||= stretches.length > 1;
        for (const span of stretches) {
          if (signal?.aborted) return;
          await this.alone(() => relabelStretch(this.engine, upTo, span));
        }
      } finally {
        this.isRelabelling = false;
      }
      await this.alone(() => markPlansApplied(this.engine, upTo));
      done.plans = seen;
    });
  }

  async countUnapplied(services: readonly string[] = []): Promise<Unapplied> {
    await this.#catchUp();
    const { actions, plans } = this.#known.unapplied;
    if (actions === this.#done.actions && plans === this.#done.plans) return { actions: 0, plans: 0 };
    const { data } = await this.engine.query<Unapplied>(sql`
      SELECT countIf(NOT ${IS_PLAN} AND matched_ts IS NULL) AS actions, countIf(${IS_PLAN}) AS plans FROM billing_records FINAL
      WHERE NOT applied AND ${services.length === 0 ? true : sql`service IN ${services}`}`);
    return data[0] ?? { actions: 0, plans: 0 };
  }

  async #catchUp(): Promise<void> {
    if (this.#mayBeBehind) await this.#readNew();
  }

  /** Whether that changed it. */
  #labelByPlan(turn: Turn): boolean {
    if (turn.type !== "turn" || (turn.billing !== undefined && !turn.by_plan)) return false;
    const plan = this.#known.plans.find(turn);
    if (plan === turn.billing) return false;
    turn.billing = plan;
    turn.by_plan = plan !== undefined;
    return true;
  }

  /** These wait for a look-up, so that a resend never shows without its refund, even for a moment. */
  #writeNamed(turns: readonly Turn[], write: WriteTurns): Promise<void> {
    const commit = (arriving: Turn[]): Promise<void> =>
      this.alone(async () => {
        await this.#catchUp();
        const notes = await applyActions(this.engine, this.#known.plans, [], arriving);
        await write(arriving);
        await this.#insert(notes);
      }).catch(unavailable);
    return this.#namedTurns.getOrInsertComputed(write, () => new GroupCommit(commit, MOST_WAITING)).add(turns);
  }

  async #applyActions(): Promise<void> {
    const [done, seen] = [this.#done, this.#known.unapplied.actions];
    if (seen === done.actions) return;
    const findPending = sql`billing_records FINAL WHERE NOT applied AND NOT ${IS_PLAN}
      ORDER BY written LIMIT ${RECORDS_AT_ONCE}`;
    for (let found = RECORDS_AT_ONCE; found === RECORDS_AT_ONCE;) {
      found = await this.alone(async () => {
        await this.#catchUp();
        const pending = await readBillingRows(this.engine, findPending);
        if (pending.length > 0) await this.#insert(await applyActions(this.engine, this.#known.plans, pending, []));
        return pending.length;
      });
    }
    done.actions = seen;
  }

  /** A number above that of every write so far, whichever replica's clock gave it. The caller is `#writing`. */
  async #nextWrite(): Promise<number> {
    await this.#catchUp();
    catchUpWith(this.#known.lastWritten);
    return nextMicrosecond();
  }

  async #insert(records: readonly (BillingRecord | BillingRow)[]): Promise<void> {
    if (records.length === 0) return;
    await this.#writing(async () => {
      const written = await this.#nextWrite();
      const rows = records.map((record) => ({ revision: written, ...record, written }));
      const block = nativeBlock(this.columns, rows.length, (name) => rows.map((row) => row[name as keyof BillingRow]));
      await this.engine.insert(BILLING_TABLE, block).catch((error: unknown) => {
        this.#mayBeBehind = true;
        throw error;
      });
      if (!this.#mayBeBehind) return this.#known.add(rows);
      await this.#readNew();
      this.#mayBeBehind = this.locks !== ONLY_REPLICA;
    }).catch(unavailable);
  }

  #insertUntimed(records: BillingRecord[]): Promise<void> {
    return this.locks.hold("billing look-up", async () =>
      this.write(await adoptEarlierTimes(this.engine, BILLING_TABLE, records)),
    );
  }
}

/** The turns that pass the test, and the rest. Copies of one turn stay together, so that they keep their order. */
function splitByIds(turns: readonly Turn[], test: (turn: Turn) => boolean): [readonly Turn[], readonly Turn[]] {
  const ids = new Set(turns.filter(test).map(({ id }) => id));
  return ids.size === 0 ? [[], turns] : [turns.filter(({ id }) => ids.has(id)), turns.filter(({ id }) => !ids.has(id))];
}
