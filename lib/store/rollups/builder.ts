import { HOUR, MINUTE, SECOND, type Span } from "@/lib/time/units";
import { nextMicrosecond } from "../clock";
import type { Engine } from "../engine";
import { deleteRows, onEachShard } from "../shards";
import type { Snapshot } from "../snapshot";
import { type SpanNode, TIERS } from "../span-tree";
import { identifier, isAmong, joined, sql } from "../sql";
import type { Store } from "../store";
import { ROLLUPS } from "./list";
import { hasPieceFor, rawColumnsOf } from "./rollup";
import { rowsOf } from "./rows";
import { dropOtherRollups, PIECES_TABLE, piecesOf, tableOf } from "./tables";

/** A minute with fewer rows than this is as quick to read raw. */
const BUSY_MINUTE_ROWS = 10_000;
const ROWS_PER_BUILD = 400_000;
const PIECES_PER_BUILD = 400;
const PIECES_PER_SWEEP = 10_000;

/** Building waits for a span to settle, or for a flood to pass, but no longer than this. */
const LONGEST_WAIT = MINUTE;

export const ROLLUPS_LOCK = "rollups";

/** Turns a second at which acknowledging them needs the whole machine. */
const FLOOD = 30_000;

/** Keeps the rollups up to date. Reads never depend on it for correctness, only for speed. */
export class RollupBuilder {
  #unsettled = new Map<string, { fingerprint: number; since: number }>();
  #lastLook = { at: 0, written: 0 };
  #lastBuild = Date.now();

  constructor(private readonly store: Store) {}

  /** Rolls up the finished spans that have not changed since the last call. */
  async buildSettled(signal: AbortSignal): Promise<void> {
    if (this.#isFlooded() && Date.now() - this.#lastBuild < LONGEST_WAIT) return;
    await this.store.locks.unlessHeld(ROLLUPS_LOCK, () => this.#buildSettled(signal));
    this.#lastBuild = Date.now();
  }

  #isFlooded(): boolean {
    const before = this.#lastLook;
    this.#lastLook = { at: Date.now(), written: this.store.turns.written };
    return this.#lastLook.written - before.written > (FLOOD * (this.#lastLook.at - before.at)) / SECOND;
  }

  async #buildSettled(signal: AbortSignal): Promise<void> {
    const now = Date.now();
    const earlier = this.#unsettled;
    this.#unsettled = new Map();
    await this.#build(now, signal, (node) => {
      const key = `${node.from}-${node.to}`;
      const seen = earlier.get(key);
      if (seen && (seen.fingerprint === node.fingerprint || now - seen.since > LONGEST_WAIT)) return true;
      this.#unsettled.set(key, { fingerprint: node.fingerprint, since: seen?.since ?? now });
      return false;
    });
  }

  /** Rolls up every finished span now. */
  buildAll(): Promise<void> {
    return this.#build(Date.now(), undefined, () => true);
  }

  async #build(now: number, signal: AbortSignal | undefined, isDue: (node: SpanNode) => boolean): Promise<void> {
    let snapshot = await this.store.snapshot();
    for (const length of TIERS) {
      const due = staleNodes(snapshot, length, now).filter(isDue);
      for (const batch of batchesOf(due)) {
        if (signal?.aborted) return;
        await buildPieces(snapshot, batch, length);
      }
      // The next tier is summed from the pieces just built.
      if (due.length > 0) snapshot = await this.store.snapshot();
    }
  }
}

/** The finished spans of one tier that lack an up-to-date piece. */
export function staleNodes(snapshot: Snapshot, length: number, now: number): SpanNode[] {
  const within = (node: SpanNode): SpanNode[] => {
    if (node.rows < BUSY_MINUTE_ROWS && length === MINUTE) return [];
    if (node.to - node.from > length) return node.children.flatMap(within);
    return node.to <= now && snapshot.buildOf(node) === undefined ? [node] : [];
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
    const kept = nodes.filter((node) => hasPieceFor(rollup, node));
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
  const pieces = nodes.map((node) => sql`(${length}, ${node.from}, ${build}, ${node.fingerprint})`);
  await snapshot.engine.run(sql`INSERT INTO ${identifier(PIECES_TABLE)} SELECT * FROM values(${joined(pieces)})`);
}

/** Deletes pieces that were replaced, or never finished, so long ago that no read can still be using them. */
export async function sweepPieces(engine: Engine, now: number): Promise<void> {
  await dropOtherRollups(engine, "earlier");
  const cutoff = (now - HOUR) * 1000;
  const pieces = identifier(PIECES_TABLE);
  const obsolete = sql`build < ${cutoff} AND (span, at, build) NOT IN (
    SELECT span, at, max(build) FROM ${pieces} WHERE build < ${cutoff} GROUP BY span, at)`;
  for (const table of [...ROLLUPS.map(tableOf), PIECES_TABLE]) {
    const { data } = await engine.query<{ piece: number[] }>(sql`
      SELECT DISTINCT (span, at, build) AS piece FROM ${identifier(table)} WHERE ${obsolete} LIMIT ${PIECES_PER_SWEEP}`);
    const found = data.map(({ piece }) => piece);
    if (found.length > 0) await deleteRows(engine, table, isAmong(["span", "at", "build"], found));
  }
}
