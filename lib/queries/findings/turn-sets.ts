import { hash } from "node:crypto";
import { type Dimension, entriesOf, type Filters, filtersCovering } from "@/lib/records/dimensions";
import { matching } from "@/lib/store/filters";
import { TOTALS } from "@/lib/store/rollups/definitions";
import { type Rollup, rawColumnsOf } from "@/lib/store/rollups/rollup";
import { rowsOf } from "@/lib/store/rollups/rows";
import { FAULTS, IS_RATED, PLACE_HASH } from "@/lib/store/rollups/symptoms";
import { IS_RECORD, IS_TURN } from "@/lib/store/rollups/turn-facts";
import { aliased, allOf, anyOf, columns, during, joined, manyTexts, type Sql, sql, textOf } from "@/lib/store/sql";
import type { Span } from "@/lib/time/units";
import type { Dataset } from "../dataset";
import { faultsWithFates, IS_OWED, TURN_KEY, withFates } from "../fates";
import { dayOf, IS_UNPRICED, priced } from "../priced";
import { type Cause, type CauseLimits, causeOf } from "./faults";
import { type KeyedPlace, PLACE_FIELDS } from "./series";
import { hull, union, without } from "./spans";

// Which turns a finding is about is written once, here. The same SQL counts them, lists them and explains them.

interface Excepting {
  /** Places, each for a time, whose turns belong to another finding. */
  except?: readonly (Span & { place: number })[];
}

/** Turns that went wrong, which a rollup keeps one by one. */
export interface AmongFaults extends Excepting {
  among: "faults";
  causes?: readonly Cause[];
  /** Only the one turn that stands for each owed action. */
  owed?: boolean;
  output_below?: number;
  input_below?: number;
}

/** Any turns. */
export interface AmongTurns extends Excepting {
  among: "turns";
  context_window?: number;
  /** Any of these. */
  context_windows?: readonly number[];
  output_tokens?: number;
  input_tokens?: number;
  uncapped?: boolean;
  rated?: boolean;
  unpriced?: boolean;
  /** The server says that it cut the prompt short. */
  clipped?: boolean;
  /** Context readings count too, as they always do with `context_window` or `clipped`. */
  readings?: boolean;
}

export interface NamedTurn {
  place: number;
  ts: number;
  id: string;
  user: string;
  /** Null when unpriced. */
  dollars: number | null;
  partial: boolean;
}

/** Turns that a detector has read one by one. */
export interface AmongListed extends Excepting {
  among: "listed";
  turns: readonly NamedTurn[];
}

export type TurnRule = AmongFaults | AmongTurns | AmongListed;

export interface TurnSet {
  rule: TurnRule;
  places: readonly KeyedPlace[];
  span: Span;
  /** Those that `places` does not settle. */
  filters: Filters;
  limits: CauseLimits;
}

function conditionsFor({ rule, limits }: TurnSet): (Sql | false | undefined)[] {
  if (rule.among === "listed") {
    return [sql`concat(toString(time), ' ', id) IN ${manyTexts(rule.turns.map(({ ts, id }) => `${ts} ${id}`))}`];
  }
  if (rule.among === "faults") {
    return [
      sql`is_fault`,
      rule.causes && sql`${causeOf(limits)} IN ${rule.causes}`,
      rule.owed && IS_OWED,
      rule.output_below !== undefined && sql`output < ${rule.output_below}`,
      rule.input_below !== undefined && sql`input < ${rule.input_below}`,
    ];
  }
  return [
    !rule.readings && !rule.clipped && rule.context_window === undefined && IS_TURN,
    rule.context_window !== undefined && sql`runtime = ${rule.context_window}`,
    rule.context_windows && sql`runtime IN ${rule.context_windows}`,
    rule.output_tokens !== undefined && sql`output = ${rule.output_tokens}`,
    rule.input_tokens !== undefined && sql`input = ${rule.input_tokens}`,
    rule.uncapped && sql`judged AND uncapped`,
    rule.rated && IS_RATED,
    rule.unpriced && IS_UNPRICED,
    rule.clipped && sql`overflowed AND outcome != 'error'`,
  ];
}

function ruleFor(set: TurnSet): Sql {
  return sql`toBool(${allOf([...conditionsFor(set), matching(set.filters)])})`;
}

/** Later records can change which turns it holds. */
export function awaitsRetries({ rule }: TurnSet): boolean {
  return rule.among === "faults" && rule.owed === true;
}

/** Sets that differ only in their span share their `filters`. */
const ruleNames = new WeakMap<Filters, Pick<TurnSet, "rule" | "limits"> & { name: string }>();

/** The same for sets that ask the same of a turn, wherever and whenever they do. */
export function nameRule(set: TurnSet): string {
  const { rule, limits, filters } = set;
  const known = ruleNames.get(filters);
  if (known?.rule === rule && known.limits === limits) return known.name;
  const name = hash("sha256", textOf(ruleFor(set)), "base64url").slice(0, 12);
  ruleNames.set(filters, { rule, limits, name });
  return name;
}

/** The distinct rules by name. Each one's number is its position, from 1. */
export function listRules(sets: readonly TurnSet[]): Map<string, TurnSet> {
  return new Map(sets.map((set) => [nameRule(set), set]));
}

/** When a set applies in each of its places. */
export function spansByPlace({ rule, places, span }: TurnSet): { place: number; spans: Span[] }[] {
  if (!rule.except) return places.map(({ key }) => ({ place: key, spans: without(span, []) }));
  const excepted = Map.groupBy(rule.except, ({ place }) => place);
  return places.map(({ key }) => ({ place: key, spans: without(span, excepted.get(key) ?? []) }));
}

/** The times at which any of the sets starts or stops applying. */
export function listEdges(sets: readonly TurnSet[]): number[] {
  return sets.flatMap(({ span, rule }) => [span, ...(rule.except ?? [])]).flatMap(({ from, to }) => [from, to]);
}

/** Whether one set in the same places is sure to hold every turn of another. */
function contains(outer: TurnSet, inner: TurnSet): boolean {
  const isBare = Object.keys(outer.rule).length === 1;
  return (
    isBare &&
    (inner.rule.among === "faults" || (outer.rule.among === "turns" && Object.keys(inner.rule).length === 1)) &&
    outer.span.from <= inner.span.from &&
    inner.span.to <= outer.span.to &&
    entriesOf(outer.filters).every(([name, values]) => inner.filters[name]?.every((value) => values.includes(value)))
  );
}

/** The same turns in fewer sets. A problem's are often those of one of its findings, which are counted already. */
export function dropContained(sets: readonly TurnSet[]): TurnSet[] {
  return [...Map.groupBy(sets, ({ places }) => places.map(({ key }) => key).join()).values()].flatMap((alike) =>
    alike.reduce<TurnSet[]>(
      (kept, set) =>
        kept.some((other) => contains(other, set)) ? kept : [...kept.filter((other) => !contains(set, other)), set],
      [],
    ),
  );
}

/** The parts of a rule that the totals can tell. */
const IN_TOTALS: readonly string[] = [
  "among",
  "except",
  "context_window",
  "context_windows",
  "uncapped",
  "rated",
  "unpriced",
  "readings",
];

function keepsFilters({ keys }: Rollup, { filters }: TurnSet): boolean {
  return entriesOf(filters).every(([name]) => name in keys);
}

/** Rows with the columns that rules ask for, among turns that pass `filters`. */
export interface Source {
  answers(set: TurnSet): boolean;
  /** No row stands for turns on both sides of a set's edge, or of one of `cuts`. */
  rows(data: Dataset, sets: readonly TurnSet[], filters: Filters, cuts?: readonly number[]): Sql;
}

const spansIn = (sets: readonly TurnSet[]): Span[] => union(sets.map(({ span }) => span));
const namesIn = (rollup: Rollup): string[] => Object.keys(rawColumnsOf(rollup));

export const FAULT_ROWS: Source = {
  answers: (set) => set.rule.among === "faults" && keepsFilters(FAULTS, set),
  rows(data, sets, filters) {
    const [scope, names] = [{ spans: spansIn(sets), filters }, namesIn(FAULTS)];
    const rows = sets.some(awaitsRetries) ? faultsWithFates(data, scope, names) : rowsOf(data, FAULTS, scope, names);
    return sql`(SELECT *, true AS is_fault FROM ${rows})`;
  },
};

/** These know no users, and hold no context readings. */
export const TOTAL_ROWS: Source = {
  answers: (set) =>
    set.rule.among === "turns" &&
    Object.keys(set.rule).every((name) => IN_TOTALS.includes(name)) &&
    keepsFilters(TOTALS, set),
  rows(data, sets, filters, cuts = []) {
    const buckets = [...listEdges(sets), ...cuts];
    const rows = rowsOf(data, TOTALS, { spans: spansIn(sets), filters }, namesIn(TOTALS), { buckets });
    return sql`(SELECT *, ${PLACE_HASH} AS place, at AS time, 0 AS user_hash, 'turn' AS type FROM ${rows})`;
  },
};

const STORED = ["ts", "id", "type", "judged", "session", "user", "tags", "max_output_tokens", "context_window"];

function rawRows(data: Dataset, sets: readonly TurnSet[], condition: Sql): Sql {
  const places = sets.flatMap((set) => set.places).map(({ place }) => place);
  const selected = {
    ...rawColumnsOf(FAULTS),
    turn: TURN_KEY,
    is_fault: FAULTS.where,
    uncapped: sql`max_output_tokens IS NULL`,
  };
  const inPlaces = matching(filtersCovering(places, PLACE_FIELDS));
  const rows = sql`(
    SELECT ${columns(STORED.filter((name) => !(name in selected)))}, ${aliased(selected)} FROM turns FINAL
    WHERE ${allOf([anyOf(spansIn(sets).map(during)), IS_RECORD, inPlaces, condition])})`;
  return sets.some(awaitsRetries) ? sql`(SELECT * FROM ${withFates(data, { spans: spansIn(sets) }, rows)})` : rows;
}

export const RAW_ROWS: Source = {
  answers: () => true,
  rows: (data, sets, filters) => rawRows(data, sets, matching(filters)),
};

const WANTED_COLUMNS =
  "set_group UInt32, wanted_place UInt64, sinces Array(Int64), befores Array(Int64), rules Array(UInt32)";

/** A line for each group and place, with the times at which each rule applies there. */
function describeGroup(sets: readonly TurnSet[], group: number, numbers: ReadonlyMap<string, number>): string[] {
  const byPlace = new Map<number, [since: number, before: number, rule: number][]>();
  for (const set of sets) {
    const rule = numbers.get(nameRule(set)) ?? 0;
    for (const { place, spans } of spansByPlace(set)) {
      const cells = byPlace.getOrInsert(place, []);
      for (const { from, to } of spans) cells.push([from, to, rule]);
    }
  }
  return [...byPlace].map(
    ([key, cells]) => `${JSON.stringify([group, key, ...[0, 1, 2].map((at) => cells.map((cell) => cell[at]))])}\n`,
  );
}

/**
 * The rows, with their rates, once for each group that has a set which holds them. `set_group` is its index.
 * Some set must have a place.
 */
export function rowsInGroups(data: Dataset, groups: readonly (readonly TurnSet[])[], rows: Sql): Sql {
  const sets = groups.flat();
  const rules = listRules(sets);
  const numbers = new Map(rules.keys().map((name, index) => [name, index + 1]));
  const lines = groups.flatMap((own, group) => describeGroup(own, group, numbers));

  const dated = sql`(SELECT *, ${dayOf(sql`time`)} AS day FROM ${rows})`;
  return sql`(
    SELECT * FROM (
      SELECT *, [${joined([...rules.values()].map(ruleFor))}] AS met
      FROM ${priced(data, hull(spansIn(sets)), dated)}) AS candidates
    JOIN format(JSONCompactEachRow, ${WANTED_COLUMNS}, ${lines.join("")}) AS wanted ON place = wanted_place
    WHERE arrayExists((since, before, rule) -> time >= since AND time < before AND met[rule], sinces, befores, rules))`;
}

/** The stored records that are in any of the sets, each once. `condition` is on the stored row. */
export function recordsInSets(data: Dataset, sets: readonly TurnSet[], condition: Sql): Sql {
  return rowsInGroups(data, [sets], rawRows(data, sets, condition));
}

export function isPlaceField(name: Dimension): name is (typeof PLACE_FIELDS)[number] {
  return PLACE_FIELDS.some((field) => field === name);
}
