import type { SpanNode } from "../span-tree";
import { identifier, type Sql, sql } from "../sql";

export interface Measure {
  /** Its value for one raw row. */
  of: Sql;
  /** The aggregate that combines values, whether of rows or of finer pieces. */
  merge: Sql;
}

/** A summary of the `turns` table. Queries see the same columns whether they come from it or from raw rows. */
export interface Rollup {
  name: string;
  where: Sql;
  /** The shortest tier worth keeping, for a rollup that hardly shrinks shorter spans. They are read raw, unless dense. */
  finest?: number;
  /** The rule of one whose rows depend on other turns, which is part of its version. It is built and read in its own way. */
  acrossTurns?: Sql;
  /** A key with few values, whose rows are stored apart so that a read of one skips the rest. */
  apartBy?: string;
  /** For very wide rows: how many are read together, so that a filter skips the rest. */
  rowsPerGranule?: number;
  keys: Readonly<Record<string, Sql>>;
  measures: Readonly<Record<string, Measure>>;
}

export const sum = (of: Sql): Measure => ({ of, merge: sql`sum` });
export const min = (of: Sql): Measure => ({ of, merge: sql`min` });
export const max = (of: Sql): Measure => ({ of, merge: sql`max` });

/** A span with this many rows is too slow to read raw, however short it is. */
export const DENSE_ROWS = 100_000;

export function hasPieceFor({ finest = 0, acrossTurns }: Rollup, node: SpanNode): boolean {
  return !acrossTurns && (node.to - node.from >= finest || node.rows >= DENSE_ROWS);
}

export function asStored(...names: string[]): Record<string, Sql> {
  return Object.fromEntries(names.map((name) => [name, identifier(name)]));
}

export function rawColumnsOf(rollup: Rollup): Record<string, Sql> {
  return { ...rollup.keys, ...Object.fromEntries(Object.entries(rollup.measures).map(([name, { of }]) => [name, of])) };
}

/** The named measures, each merged under its own name. */
export function merged(rollup: Rollup, names: readonly string[] = Object.keys(rollup.measures)): Record<string, Sql> {
  const entries = Object.entries(rollup.measures).filter(([name]) => names.includes(name));
  return Object.fromEntries(entries.map(([name, { merge }]) => [name, sql`${merge}(${identifier(name)})`]));
}
