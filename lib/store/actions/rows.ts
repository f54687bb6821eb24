import { type Dimension, entriesOf, type Filters, tagNameOf } from "@/lib/records/dimensions";
import { DAY, type Span } from "@/lib/time/units";
import { dimensionValue, matching } from "../filters";
import type { RowsSplit, Scope } from "../rollups/rows";
import { tableOf } from "../rollups/tables";
import { REQUEST } from "../rollups/turn-facts";
import type { Snapshot } from "../snapshot";
import { overlaps } from "../span-tree";
import { aliased, allOf, anyOf, columns, during, identifier, isAmong, joined, type Sql, sql } from "../sql";
import { ACTION_LENGTH } from "./definition";
import { FATES } from "./fates-rollup";
import { fatesFromTurns, faultyRequests, type Search, within } from "./from-turns";
import { currentPiece, type FatesPiece, isOvertaken } from "./pieces";

/** Past this many, one scan of them all is quicker than planning each. */
const MOST_STALE_SPANS = 4;

export interface FatesPlan {
  pieces: FatesPiece[];
  /** What no piece covers. */
  stale: Span[];
}

export function planFates(snapshot: Snapshot, spans: readonly Span[]): FatesPlan {
  const plan: FatesPlan = { pieces: [], stale: [] };
  for (const day of snapshot.days) {
    const wanted = spans.filter((span) => overlaps(span, day));
    const [first, last] = [wanted[0], wanted.at(-1)];
    if (!first || !last) continue;
    const piece = currentPiece(snapshot, day);
    const [from, to] = [Math.max(day.from, first.from), Math.min(day.to, last.to)];
    const open = plan.stale.at(-1);
    const isAfterPiece = open && (plan.pieces.at(-1)?.day.from ?? 0) >= open.to;
    if (piece) plan.pieces.push(piece);
    else if (open && !isAfterPiece) open.to = to;
    else plan.stale.push({ from, to });
  }
  const [first, last] = [plan.stale[0], plan.stale.at(-1)];
  if (!first || !last || plan.stale.length <= MOST_STALE_SPANS) return plan;
  const all = { from: first.from, to: last.to };
  return { pieces: plan.pieces.filter(({ day }) => !overlaps(day, all)), stale: [all] };
}

/** The few actions that have a fault, and a turn that came after the pieces were built. */
function searchSince(snapshot: Snapshot, pieces: FatesPiece[], until: number, filters: Filters): Search | undefined {
  const overtaken = pieces.filter((piece) => isOvertaken(snapshot, piece, until));
  if (overtaken.length === 0) return undefined;
  const bounds = { from: Math.min(...overtaken.map(({ horizon }) => horizon)), until, filters };
  const latest = sql`FROM turns WHERE ${during({ from: bounds.from, to: until })} AND ${matching(filters)}
    AND ${REQUEST} GLOBAL IN (${faultyRequests(snapshot, bounds)})`;
  return {
    ...bounds,
    requests: sql`SELECT ${REQUEST} ${latest}`,
    requestIds: sql`SELECT request_id ${latest} AND request_id != ''`,
  };
}

/** Queries that together give each row of `FATES` in the spans once, from pieces and raw turns. */
function branches(snapshot: Snapshot, spans: readonly Span[], filters: Filters, names: readonly string[]): Sql[] {
  const { pieces, stale } = planFates(snapshot, spans);
  const raw = stale.map((span) => {
    const bounds = { from: span.from, until: span.to + ACTION_LENGTH, filters };
    return fatesFromTurns({ ...bounds, requests: faultyRequests(snapshot, bounds) }, within(span), names);
  });
  if (pieces.length === 0 && raw.length > 0) return raw;

  const keys = pieces.map(({ day, build }) => [DAY, day.from, build]);
  const stored = sql`SELECT ${columns(names)} FROM ${identifier(tableOf(FATES))} WHERE ${isAmong(["span", "at", "build"], keys)}`;
  const search = searchSince(snapshot, pieces, (spans.at(-1)?.to ?? 0) + ACTION_LENGTH, filters);
  if (!search) return [stored, ...raw];

  const isOpen = sql`time >= ${search.from - ACTION_LENGTH}`;
  const inPieces = sql`time - time % ${DAY} IN ${pieces.map(({ day }) => day.from)}`;
  return [
    sql`${stored} AND NOT (${isOpen} AND request GLOBAL IN (${search.requests}))`,
    fatesFromTurns(search, allOf([isOpen, inPieces]), names),
    ...raw,
  ];
}

const columnOf = (dimension: Dimension): string => (tagNameOf(dimension) === undefined ? dimension : "tags");

/**
 * As `rowsOf`, for the rows of `FATES` that have the flag. The scope chooses rows, and never changes what they say.
 * Among owed rows, a turn with no user has its action's.
 */
export function fateRows(
  snapshot: Snapshot,
  flag: "is_fault" | "action_owed",
  scope: Scope,
  names: readonly string[],
  { groupBy = [] }: RowsSplit = {},
): Sql {
  const { filters = {} } = scope;
  const spans = "spans" in scope ? scope.spans : [scope];
  const sourceOf = (name: string): string => (name === "user" && flag === "action_owed" ? "action_user" : name);
  const dimensions = [...groupBy, ...entriesOf(filters).map(([dimension]) => dimension)];
  const needed = [...new Set(["time", flag, ...names, ...dimensions.map(columnOf)])];
  const shared = Object.fromEntries(entriesOf(filters).filter(([name]) => name === "service" || name === "env"));

  const union = joined(branches(snapshot, spans, shared, [...new Set(needed.map(sourceOf))]), sql` UNION ALL `);
  const renamed = aliased(Object.fromEntries(needed.map((name) => [name, identifier(sourceOf(name))])));
  const groups = Object.fromEntries(groupBy.map((dimension, index) => [`g${index}`, dimensionValue(dimension)]));
  return sql`(
    SELECT ${aliased({ at: sql`time`, ...groups })}, ${columns([...new Set(names)])} FROM (SELECT ${renamed} FROM (${union}))
    WHERE ${allOf([identifier(flag), anyOf(spans.map(within)), matching(filters)])})`;
}
