import type { JsonObject, Turn } from "../types";

/** What a span or log event says of its place in a trace. */
export interface SpanFacts {
  /**
   * An `agent` has only the totals of the calls that it made, and a `sum` is a call's span that proved to be the same.
   * A `reply` is an event with nothing but a part of its span's reply.
   */
  role: "call" | "event" | "agent" | "sum" | "reply";
  reply?: { text_length?: number; tool_calls?: number; isRefusal?: boolean };
  /** The spans around it so far as they are known, nearest first. A last "" says that the root was reached. */
  above: readonly string[];
  /** Tells one instrumentation from another. */
  source?: string;
  /** Shared by the events that are written together for one call, where they share no id. */
  twin?: string;
}

/** One of the lines that a turn was merged from, with the turn that it alone would give. */
export interface Line extends Partial<SpanFacts> {
  turn: Turn;
  key: string;
  above: readonly string[];
}

/**
 * A line in its turn's `pieces`: its key ("" for the turn's id), its parent, and for a span the rest. `own` holds where
 * it differs from the turn, with null for a field that it lacks, so that a merge can be undone.
 */
export type PackedLine = [
  key: string,
  parent: string,
  more?: Omit<Partial<SpanFacts>, "above"> & { beyond?: string[]; own?: JsonObject },
];

/** Whether a line would be a turn by itself. The others are only kept with one. */
export function tellsOfCall({ role }: Line): boolean {
  return role !== "sum" && role !== "reply";
}

export function readPackedLines({ pieces }: Turn): PackedLine[] {
  return pieces ? JSON.parse(pieces) : [];
}

const DERIVED: ReadonlySet<string> = new Set(["outcome", "judged", "pieces"]);

function findOwnFields(own: JsonObject, merged: JsonObject): JsonObject {
  const fields: JsonObject = {};
  for (const name of new Set([...Object.keys(own), ...Object.keys(merged)])) {
    const value = own[name];
    if (DERIVED.has(name) || JSON.stringify(value) === JSON.stringify(merged[name])) continue;
    // Erasure looks for a user in the column alone.
    fields[name] = name === "user" ? null : (value ?? null);
  }
  return fields;
}

export function packLines(lines: readonly Line[], merged: Turn): string {
  const packed = lines.map(({ turn, key, above, role, source, twin, reply }): PackedLine => {
    const own = turn === merged || reply ? undefined : findOwnFields(turn, merged);
    const beyond = above.length > 1 || above[0] === "" ? above.slice(above[0] === "" ? 0 : 1) : undefined;
    return [key === merged.id ? "" : key, above[0] ?? "", { role, source, twin, reply, beyond, own }];
  });
  return JSON.stringify(packed);
}

/** A turn that was not merged from anything is its own only line. */
export function unpackLines(row: Turn): Line[] {
  const packed = readPackedLines(row);
  if (packed.length === 0) return [{ turn: row, key: row.id, above: [] }];
  return packed.map(([key, parent, more]) => {
    // Format 1 kept only a key and a parent.
    const { own, beyond = [], ...facts } = more ?? { role: row.trace_id === undefined ? undefined : "call" };
    const turn = own ? { ...row } : row;
    for (const name in own) (turn as JsonObject)[name] = own[name] ?? undefined;
    return { ...facts, turn, key: key || row.id, above: parent === "" ? beyond : [parent, ...beyond] };
  });
}
