import { sentPayment } from "@/lib/records/billing/labels";
import { reachOf, type TurnPiece } from "@/lib/records/pieces";
import { REMAINDER } from "@/lib/records/spans/agent-totals";
import { isSpent, rowKey } from "@/lib/records/spans/merge";
import type { Turn } from "@/lib/records/types";
import { isAbsent } from "@/lib/records/unchecked";
import { DAY, SECOND } from "@/lib/time/units";
import { catchUpWith } from "./clock";
import type { Engine } from "./engine";
import { ofSameService, within } from "./look-up";
import type { RecentIds } from "./recent-ids";
import { RECORD_COLUMNS } from "./record-columns";
import { REFUNDED } from "./revision";
import { columns, EPOCH_MS, joined, manyTexts, type Sql, sql } from "./sql";

const COLUMNS = columns(Object.keys(RECORD_COLUMNS.turns).filter((name) => name !== "ts"));

/** Events that are written together for one call are dated no further apart than this. */
const TWINS_REACH = 2 * SECOND;

type Search = readonly [prewhere: Sql, where: Sql];

function readRow({ at, revision, tags, extra_usage, rejected, ...row }: Record<string, unknown>): Turn {
  // The merged row must replace this one, though another replica's clock may be ahead.
  catchUpWith(Number(revision) % REFUNDED);
  // What a column holds where nothing was said must not outrank a later line.
  const said = {
    extra_usage: Object.keys(extra_usage as object).length > 0 ? extra_usage : undefined,
    rejected: rejected || undefined,
    // Lines merge with what the turn itself said. Billing records label the result afresh.
    ...sentPayment(row),
    by_plan: undefined,
    as_sent: undefined,
  };
  const present = Object.entries({ ...row, ...said }).filter(([, value]) => !isAbsent(value));
  return { ...Object.fromEntries(present), ts: at, tags: Object.entries(tags as object) } as unknown as Turn;
}

/** The latest copy of each row that a search finds, which may be the blank one that replaced a turn. */
export async function storedTurns(engine: Engine, prewhere: Sql, where: Sql): Promise<Turn[]> {
  const { data } = await engine.query<Record<string, unknown>>(sql`
    SELECT ${EPOCH_MS} AS at, ${COLUMNS} FROM turns PREWHERE ${prewhere} WHERE ${where}
    ORDER BY revision DESC LIMIT 1 BY ts, service, id`);
  return data.map(readRow);
}

function inSameTraces(lines: readonly TurnPiece[]): Sql {
  return sql`pieces != '' AND trace_id IN ${manyTexts(new Set(lines.flatMap(({ turn }) => turn.trace_id ?? [])))}`;
}

/** Leaves out each search that cannot find anything, as where all ids and traces are new. */
function listSearches(lines: readonly TurnPiece[], recentIds: RecentIds): Search[] {
  const traced = lines.filter(({ turn, piece }) => piece.span && turn.trace_id !== undefined);
  const agents = traced.filter(({ piece }) => piece.span?.role === "agent");
  const twins = lines.filter(({ piece }) => piece.span?.twin).map(({ turn }) => turn);
  const earliest = lines.reduce((time, line) => Math.min(time, reachOf(line).from), Number.POSITIVE_INFINITY);
  const mayKnowTrace = ({ turn }: TurnPiece): boolean => recentIds.mayHave(turn.trace_id, earliest);
  const searches: Search[] = [];
  if (traced.some(mayKnowTrace) || lines.some(({ turn }) => recentIds.mayHave(turn.id, earliest))) {
    const turns = lines.map(({ turn }) => turn);
    const sameCall = [sql`id IN ${manyTexts(new Set(turns.map(({ id }) => id)))}`];
    if (traced.length > 0) sameCall.push(inSameTraces(traced));
    searches.push([sql`${ofSameService(turns)} AND (${joined(sameCall, sql` OR `)})`, within(lines.map(reachOf))]);
  }
  // An agent may run for hours, and another service may make its calls.
  if (agents.some(mayKnowTrace)) searches.push([inSameTraces(agents), within(agents.map(reachOf))]);
  if (traced.some(({ turn }) => recentIds.mayHave(turn.trace_id, turn.ts - DAY))) {
    const reaches = traced.map((line) => ({ from: line.turn.ts - DAY, to: reachOf(line).to }));
    searches.push([sql`purpose = ${REMAINDER}`, sql`${within(reaches)} AND ${inSameTraces(traced)}`]);
  }
  if (twins.length > 0) {
    const reaches = twins.map(({ ts }) => ({ from: ts - TWINS_REACH, to: ts + TWINS_REACH }));
    searches.push([sql`${ofSameService(twins)} AND pieces != ''`, within(reaches)]);
  }
  return searches;
}

/** The stored turns that the lines may bear on: by id, or as spans of the same trace. */
export async function turnsRelatedTo(
  engine: Engine,
  lines: readonly TurnPiece[],
  recentIds: RecentIds,
): Promise<Turn[]> {
  const found = await Promise.all(listSearches(lines, recentIds).map((search) => storedTurns(engine, ...search)));
  const rows = new Map(found.flat().map((turn) => [rowKey(turn), turn]));
  return [...rows.values()].filter((row) => !isSpent(row));
}
