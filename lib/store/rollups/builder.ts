import { MINUTE, SECOND, type Span } from "@/lib/time/units";
import { buildFates, staleFateDays } from "../actions/build";
import { nextMicrosecond } from "../clock";
import { onEachShard } from "../shards";
import type { Snapshot } from "../snapshot";
import { overlaps, type SpanNode, TIERS } from "../span-tree";
import { identifier, joined, sql } from "../sql";
import type { Store } from "../store";
import { ROLLUPS } from "./list";
import { hasPieceFor, type Rollup, rawColumnsOf } from "./rollup";
import { rowsOf } from "./rows";
import { PIECES_TABLE, piecesOf, tableOf } from "./tables";

/** A minute with fewer rows than this is as quick to read raw. */
const BUSY_MINUTE_ROWS = 10_000;
const ROWS_PER_BUILD = 400_000;
const PIECES_PER_BUILD = 400;

/** Building waits for a span to settle, or for a flood to pass, but no longer than this. */
const LONGEST_WAIT = MINUTE;

/** With nothing written here, only the clock, a refund or another replica can bring work. */
const IDLE_WAIT = 10 * SECOND;

/** A day whose fates cannot be built, such as one with a million turns under one id, must not hold up the others. */
const REST_AFTER_FAILURE = 15 * MINUTE;

export const ROLLUPS_LOCK = "rollups";

/** Turns a second at which acknowledging them needs the whole machine. */
const FLOOD = 30_000;

/** Keeps the rollups up to date. Reads never depend on it for correctness, only for speed. */
export class RollupBuilder {
  #unsettled = new Map<string, { fingerprint: number; since: number }>();
  #retryFatesAt = new Map<number, number>();
  #lastLook = { at: 0, written: 0 };
  #lastBuild = Date.now();

  constructor(private readonly store: Store) {}

  /** Rolls up the finished spans that have not changed since the last call. */
  async buildSettled(signal: AbortSignal): Promise<void> {
    if (Date.now() - this.#lastBuild < this.#chooseWait()) return;
    await this.store.locks.unlessHeld(ROLLUPS_LOCK, () => this.#buildSettled(signal));
    this.#lastBuild = Date.now();
  }

  #chooseWait(): number {
    const before = this.#lastLook;
    this.#lastLook = { at: Date.now(), written: this.store.turns.written };
    const written = this.#lastLook.written - before.written;
    if (written > (FLOOD * (this.#lastLook.at - before.at)) / SECOND) return LONGEST_WAIT;
    return written === 0 && before.at > 0 && this.#unsettled.size === 0 ? IDLE_WAIT : 0;
  }

  async #buildSettled(signal: AbortSignal): Promise<void> {
    const now = Date.now();
    const earlier = this.#unsettled;
    this.#unsettled = new Map();
    const mustStop = (): boolean => signal.aborted || this.store.billing.isRelabelling;
    await this.#build(now, mustStop, (node, kind = "sums") => {
      const key = `${kind} ${node.from}-${node.to}`;
      const seen = earlier.get(key);
      if (seen && (seen.fingerprint === node.fingerprint || now - seen.since > LONGEST_WAIT)) return true;
      this.#unsettled.set(key, { fingerprint: node.fingerprint, since: seen?.since ?? now });
      return false;
    });
  }

  /** Rolls up every finished span now. */
  buildAll(): Promise<void> {
    return this.#build(
      Date.now(),
      () => false,
      () => true,
    );
  }

  async #build(
    now: number,
    mustStop: () => boolean,
    isDue: (node: SpanNode, kind?: "sums" | "fates") => boolean,
  ): Promise<void> {
    let snapshot = await this.store.snapshot();
    for (const length of TIERS) {
      const due = staleNodes(snapshot, length, now).filter((node) => isDue(node));
      for (const batch of batchesOf(due)) {
        if (mustStop()) return;
        await buildPieces(snapshot, batch, length);
      }
      // The next tier is summed from the pieces just built.
      if (due.length > 0) snapshot = await this.store.snapshot();
    }
    const days = staleFateDays(snapshot, now).filter(
      (day) => now >= (this.#retryFatesAt.get(day.from) ?? 0) && isDue(day, "fates"),
    );
    for (const run of joinAdjacent(days)) {
      for (const batch of batchesOf(days.filter((day) => overlaps(day, run)))) {
        if (mustStop()) return;
        await buildFates(snapshot, batch).catch((error: unknown) => {
          for (const day of batch) this.#retryFatesAt.set(day.from, Date.now() + REST_AFTER_FAILURE);
          throw error;
        });
      }
    }
  }
}

/** Whether the rollup should have a piece for the node, and has none that is up to date. */
function lacksPiece(snapshot: Snapshot, rollup: Rollup, node: SpanNode): boolean {
  return hasPieceFor(rollup, node) && snapshot.buildOf(rollup, node) === undefined;
}

/** The finished spans of one tier for which some rollup lacks a piece. */
export function staleNodes(snapshot: Snapshot, length: number, now: number): SpanNode[] {
  const within = (node: SpanNode): SpanNode[] => {
    if (node.rows < BUSY_MINUTE_ROWS && length === MINUTE) return [];
    if (node.to - node.from > length) return node.children.flatMap(within);
    return node.to <= now && ROLLUPS.some((rollup) => lacksPiece(snapshot, rollup, node)) ? [node] : [];
  };
  return snapshot.days.flatMap(within);
}

function batchesOf(nodes: readonly SpanNode[]): SpanNode[][] {
  const batches: SpanNode[][] = [];
  let rows = 0;
  for (const node of nodes) {
    const batch = batches.at(-1);
    rows += node.rows;
    if (batch && rows <= ROWS_PER_BUILD && batch.length < PIECES_PER_BUILD) {
      batch.push(node);
    } else {
      batches.push([node]);
      rows = node.rows;
    }
  }
  return batches;
}

function joinAdjacent(nodes: readonly Span[]): Span[] {
  const spans: Span[] = [];
  for (const { from, to } of nodes) {
    const last = spans.at(-1);
    if (last?.to === from) last.to = to;
    else spans.push({ from, to });
  }
  return spans;
}

/**
 * The fingerprints were read before the rows are, and are recorded after. So a write that slips in
 * between leaves the piece looking stale, and a crash leaves only rows that nothing refers to.
 */
async function buildPieces(snapshot: Snapshot, nodes: readonly SpanNode[], length: number): Promise<void> {
  const build = nextMicrosecond();
  for (const rollup of ROLLUPS) {
    const kept = nodes.filter((node) => lacksPiece(snapshot, rollup, node));
    if (kept.length === 0) continue;
    const rows = rowsOf(snapshot, rollup, { spans: joinAdjacent(kept) }, Object.keys(rawColumnsOf(rollup)), {
      buckets: kept.map((node) => node.from),
    });
    // Each shard sums its own rows, so that none of them travel.
    await onEachShard(
      snapshot.engine,
      sql`INSERT INTO ${identifier(tableOf(rollup))} ${piecesOf(rollup, rows, length, build)}`,
    );
  }
  const pieces = nodes.map((node) => {
    const tables = ROLLUPS.filter((rollup) => lacksPiece(snapshot, rollup, node)).map(tableOf);
    return sql`(${length}, ${node.from}, ${build}, ${node.fingerprint}, ${JSON.stringify(tables)})`;
  });
  await snapshot.engine.run(sql`INSERT INTO ${identifier(PIECES_TABLE)}
    SELECT c1, c2, c3, c4, JSONExtract(c5, 'Array(String)') FROM values(${joined(pieces)})`);
}
