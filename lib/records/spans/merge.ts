import { DAY } from "@/lib/time/units";
import { judge } from "../build-turn";
import { combine } from "../combine";
import { isMadeUp } from "../ids";
import type { Turn } from "../types";
import { LARGEST_COUNT } from "../values";
import { findRepeatedTotals } from "./agent-totals";
import { type Call, Calls, countCached, haveSameInput, haveSameOutput } from "./calls";
import { type Line, packLines, tellsOfCall, unpackLines } from "./lines";
import { joinNested } from "./nesting";
import { addTo, Trace } from "./trace";

// Which spans are one call is worked out afresh from all that a trace has brought so far, so their order cannot matter.

/** The type of the blank row that replaces a turn which proved to be counted elsewhere. */
export const MERGED = "merged";

const MOST_COMPARED = 16;

/** A blank row has nothing more to say, unless a reply waits in it. */
export function isSpent({ type, trace_id, pieces }: Turn): boolean {
  return (type as string) === MERGED && (trace_id === undefined || pieces === "[]");
}

export const rowKey = ({ ts, service, id }: Pick<Turn, "ts" | "service" | "id">): string =>
  `${ts}\0${service}\0${id}`.toWellFormed();

/** It keeps what the look-up goes by, which must find it wherever it finds the row that it replaces. */
function blankOut({ ts, service, id, trace_id, purpose, billing }: Turn): Turn {
  const type = MERGED as Turn["type"];
  return {
    ts,
    service,
    id,
    trace_id,
    purpose,
    billing,
    type,
    attempt: 1,
    outcome: "unknown",
    judged: false,
    pieces: "[]",
  };
}

/** Keeps one line for each key. A later copy corrects the earlier, which keeps its id and time. */
function dropCopies(lines: readonly Line[], fresh: Set<Line>): Map<Line, Line> {
  const byKey = new Map<string, Line>();
  const kept = new Map<Line, Line>();
  for (const line of lines) {
    const { service, trace_id, ts } = line.turn;
    const key = `${service}\0${trace_id}\0${line.key}`;
    const first = byKey.get(key);
    if (!first || (trace_id === undefined && Math.abs(first.turn.ts - ts) > DAY)) {
      byKey.set(key, line);
      kept.set(line, line);
      continue;
    }
    kept.set(line, first);
    fresh.add(first);
    if (!tellsOfCall(first)) continue;
    const turn = { ...combine(line.turn, first.turn), id: first.turn.id, ts: first.turn.ts };
    Object.assign(first, line, { turn, above: line.above.length < first.above.length ? first.above : line.above });
  }
  return kept;
}

/** Some servers have only a thousand ids, so the same id with other counts in another trace is another call. */
function mayShareId({ turn: a }: Line, { turn: b }: Line): boolean {
  if (Math.abs(a.ts - b.ts) > DAY) return false;
  const isOneTrace = a.trace_id === undefined || b.trace_id === undefined || a.trace_id === b.trace_id;
  const isUncounted = a.output_tokens === undefined || b.output_tokens === undefined;
  return isOneTrace || isUncounted || haveSameOutput(a, b) || haveSameInput(a, b);
}

function joinByNames(lines: readonly Line[], calls: Calls): void {
  const named = new Map<string, Line[]>();
  for (const line of lines) {
    if (!tellsOfCall(line)) continue;
    for (const name of line.twin === undefined ? [line.turn.id] : [line.turn.id, line.twin]) {
      const namesakes = addTo(named, `${line.turn.service}\0${name}`.toWellFormed(), line);
      const same = namesakes.slice(-MOST_COMPARED - 1, -1).findLast((other) => mayShareId(line, other));
      if (same) calls.join(same, line);
    }
  }
}

/** The innermost line has the say, except where it left out the cache or the reasoning that another counts. */
function combineLines([innermost, ...others]: readonly [Line, ...Line[]]): Turn {
  let turn = innermost.turn;
  for (const { turn: outer } of others) {
    const inner = turn;
    turn = combine(inner, outer);
    // Some give only the name of an error.
    if (outer.error?.includes(" ") && !inner.error?.includes(" ")) turn.error = outer.error;
    if (haveSameInput(inner, outer) && countCached(outer) > countCached(inner)) {
      const { input_tokens, cache_read_tokens, cache_write_tokens } = outer;
      Object.assign(turn, { input_tokens, cache_read_tokens, cache_write_tokens });
    }
    if (haveSameOutput(inner, outer) && (outer.reasoning_tokens ?? 0) > (inner.reasoning_tokens ?? 0)) {
      Object.assign(turn, { output_tokens: outer.output_tokens, reasoning_tokens: outer.reasoning_tokens });
    }
  }
  return turn;
}

function addReplies(turn: Turn, lines: readonly Line[]): void {
  const replies = lines.flatMap(({ reply }) => reply ?? []);
  if (replies.length === 0) return;
  for (const field of ["text_length", "tool_calls"] as const) {
    if (replies.some((reply) => reply[field] === undefined)) continue;
    turn[field] ??= Math.min(
      replies.reduce((total, reply) => total + (reply[field] ?? 0), 0),
      LARGEST_COUNT,
    );
  }
  if (replies.some(({ isRefusal }) => isRefusal) && turn.stop_reason === "stop") turn.stop_reason = "refusal";
}

/** A reply that comes before its span waits in a blank row. */
function holdReply([line]: readonly Line[]): Turn | undefined {
  if (!line?.reply) return undefined;
  const row = blankOut(line.turn);
  return { ...row, pieces: packLines([line], row) };
}

function hasResponseId({ turn, key, twin }: Line): boolean {
  return !isMadeUp(turn.id) && turn.id !== twin && !turn.id.endsWith(`-${key}`);
}

/** A call takes the place of a stored row if it can, and otherwise the id of its response. */
function buildCallTurn(innermostFirst: readonly Line[], rows: ReadonlyMap<string, Turn>): Turn | undefined {
  const [first, ...others] = innermostFirst.filter(tellsOfCall);
  if (!first) return holdReply(innermostFirst);
  const told: [Line, ...Line[]] = [first, ...others];
  let { turn } = first;
  if (innermostFirst.length > 1) {
    const named = told.find((line) => rows.has(rowKey(line.turn))) ?? told.find(hasResponseId) ?? first;
    const { id, ts, matched_id } = named.turn;
    turn = { ...combineLines(told), id, ts, matched_id };
  }
  addReplies(turn, innermostFirst);
  turn.pieces = packLines(innermostFirst, turn);
  return judge(turn);
}

/** Finds the calls of the traces that have new lines. Gives the repeated totals, and each line's rank from the innermost out. */
function joinTraces(
  lines: readonly Line[],
  touched: ReadonlySet<unknown>,
  calls: Calls,
): { repeated: Set<Line>; ranks: Map<Line, number> } {
  const traces = new Map<unknown, Line[]>();
  for (const line of lines) if (line.role && touched.has(line.turn.trace_id)) addTo(traces, line.turn.trace_id, line);
  const repeated = new Set<Line>();
  const ranks = new Map<Line, number>();
  for (const some of traces.values()) {
    if (some.length === 1) continue;
    const trace = new Trace(some);
    const spans = new Map(some.filter(({ role }) => role === "call").map((line) => [line.key, line]));
    for (const line of some) {
      const span = line.reply && spans.get(line.above[0] ?? "");
      if (span?.turn.service === line.turn.service) calls.join(span, line);
    }
    for (const agent of findRepeatedTotals(trace)) repeated.add(agent);
    const services = new Map<string, Line[]>();
    for (const line of some) if (line.role !== "agent" && !line.reply) addTo(services, line.turn.service, line);
    for (const own of services.values()) for (const line of joinNested(own, trace, calls)) ranks.set(line, ranks.size);
  }
  return { repeated, ranks };
}

/** Merges spans and events with the stored turns that they bear on. Gives the rows to write. */
export function mergeSpans(stored: readonly Turn[], arrived: readonly Line[]): Turn[] {
  const rows = new Map(stored.map((row) => [rowKey(row), row]));
  const unpacked = stored.map(unpackLines);
  const rowByLine = new Map(
    unpacked.flatMap((some, index) => {
      const row = { key: rowKey(stored[index] as Turn), size: some.length };
      return some.map((line) => [line, row]);
    }),
  );
  const fresh = new Set(arrived);
  const kept = dropCopies(unpacked.flat().concat(arrived), fresh);
  const lines = [...new Set(kept.values())].sort((a, b) => a.turn.ts - b.turn.ts);
  const touched = new Set<unknown>(arrived.flatMap(({ turn }) => turn.trace_id ?? []));

  const calls = new Calls();
  // Little else of the other traces was looked up, so their turns stay as they were merged.
  for (const some of unpacked) {
    if (some.some(({ turn }) => touched.has(turn.trace_id))) continue;
    for (const line of some) calls.join(kept.get(some[0] as Line) as Line, kept.get(line) as Line);
  }
  joinByNames(lines, calls);
  const { repeated, ranks } = joinTraces(lines, touched, calls);

  // Of lines that are not nested, a span outranks a plain record, and the fuller counts outrank the rest.
  const countTokens = ({ turn }: Line): number => (turn.input_tokens ?? 0) + (turn.output_tokens ?? 0);
  const compare = (a: Line, b: Line): number =>
    Number(!a.role) - Number(!b.role) ||
    (a.twin && a.twin === b.twin ? 0 : (ranks.get(a) ?? -1) - (ranks.get(b) ?? -1)) ||
    countTokens(b) - countTokens(a);
  const unclaimed = new Map(rows);
  const changed: Turn[] = [];
  for (const call of new Set<Call>(lines.filter((line) => !repeated.has(line)).map((line) => calls.find(line)))) {
    // A call that has the very lines of one row, and no new copy of any, is that row.
    const row = rowByLine.get(call.lines[0] as Line);
    const isAsStored = call.lines.every((line) => !fresh.has(line) && rowByLine.get(line) === row);
    if (row && isAsStored && call.lines.length === row.size) {
      unclaimed.delete(row.key);
      continue;
    }
    const turn = buildCallTurn(call.lines.toSorted(compare), rows);
    if (!turn) continue;
    if (unclaimed.size > 0) unclaimed.delete(rowKey(turn));
    changed.push(turn);
  }
  return changed.concat([...unclaimed.values()].map(blankOut));
}
