import { setTimeout as sleep } from "node:timers/promises";
import { NO_END } from "@/lib/time/units";
import { deleteRows } from "../shards";
import { nodesOf, TIERS } from "../span-tree";
import { identifier, isAmong, sql } from "../sql";
import type { Store } from "../store";
import { GRACE } from "./guarded-reads";
import { ROLLUPS } from "./list";
import { PIECES_TABLE, tableOf } from "./tables";

const KEY = ["span", "at", "build"];
const PIECES_PER_DELETE = 20_000;

export interface ListedPiece {
  span: number;
  at: number;
  build: number;
  /** No turn is left in its span, so no later build will ever replace it. */
  orphan: boolean;
}

/** The pieces that sum other rows than their spans now hold. No new read uses them. */
export async function outdatedPieces(store: Store): Promise<ListedPiece[]> {
  // Listed before the snapshot is taken, or a piece of newer rows would look outdated.
  const { data } = await store.engine.query<Omit<ListedPiece, "orphan"> & { fingerprint: number }>(
    sql`SELECT span, at, build, fingerprint FROM ${identifier(PIECES_TABLE)}`,
  );
  const { days } = await store.snapshot();
  const nodes = TIERS.flatMap((length) => nodesOf(days, length, { from: 0, to: NO_END }));
  const fingerprints = new Map(nodes.map(({ from, to, fingerprint }) => [`${to - from} ${from}`, fingerprint]));
  return data.flatMap(({ span, at, build, fingerprint }) => {
    const current = fingerprints.get(`${span} ${at}`);
    return current === fingerprint ? [] : [{ span, at, build, orphan: current === undefined }];
  });
}

async function deleteFrom({ engine }: Store, table: string, pieces: readonly ListedPiece[]): Promise<void> {
  for (let start = 0; start < pieces.length; start += PIECES_PER_DELETE) {
    const keys = pieces.slice(start, start + PIECES_PER_DELETE).map(({ span, at, build }) => [span, at, build]);
    await deleteRows(engine, table, isAmong(KEY, keys));
  }
}

/** Keeps pieces from ever being read again, even if their spans come back to the rows they once held. */
export function unlistPieces(store: Store, pieces: readonly ListedPiece[]): Promise<void> {
  return deleteFrom(store, PIECES_TABLE, pieces);
}

/** Removes pieces from disk. What a crash leaves of them is unlisted, and so goes with the next sweep. */
export async function deletePieces(store: Store, pieces: readonly ListedPiece[]): Promise<void> {
  if (pieces.length === 0) return;
  await unlistPieces(store, pieces);
  await sleep(GRACE);
  for (const rollup of ROLLUPS) await deleteFrom(store, tableOf(rollup), pieces);
}
