import type { SpanNode } from "@/lib/store/span-tree";
import { DAY, floorTo, NO_END, type Span } from "@/lib/time/units";
import { earliestAffordable } from "../impact";
import { union, without } from "../spans";
import {
  awaitsRetries,
  FAULT_ROWS,
  nameRule,
  RAW_ROWS,
  type Source,
  spansByPlace,
  TOTAL_ROWS,
  type TurnSet,
} from "../turn-sets";
import { chunksIn } from "./chunks";
import type { AppliedRule } from "./tally";

/** Fates are dear to read and change with each live turn, so raw rows come with them only for the counts that ask. */
export const RAW_WITHOUT_FATES: Source = { ...RAW_ROWS, answers: (set) => !awaitsRetries(set) };

export const isRaw = (source: Source): boolean => source.rows === RAW_ROWS.rows;

const ALWAYS: Span = { from: 0, to: NO_END };

/** What one source tells of a group's turns in one place. No two readings hold the same turn. */
export interface Reading {
  source: Source;
  place: number;
  rules: AppliedRule[];
}

/** How a group that spans too many turns is to be counted. */
export interface Oversize {
  /** That of the reader. Totals cannot be cut at its ends. */
  range: Span;
  /** Its latest turns are worth reading one by one, since nothing else is known of its users. */
  readsLatest: boolean;
}

function keepOutside(rules: readonly AppliedRule[], left: readonly Span[]): AppliedRule[] {
  // Loops, since a read comes here thousands of times and `flatMap` takes several times as long.
  const kept: AppliedRule[] = [];
  for (const rule of rules) {
    const spans: Span[] = [];
    for (const span of rule.spans) spans.push(...without(span, left));
    if (spans.length > 0) kept.push({ name: rule.name, spans });
  }
  return kept;
}

/** The steps that totals cannot stand in for. */
function listRawSteps(steps: readonly SpanNode[], since: number, { range, readsLatest }: Oversize): Span[] {
  const holding = (time: number): SpanNode[] => chunksIn(steps, [{ from: time, to: time }]);
  const latest = readsLatest ? [{ from: holding(since)[0]?.from ?? since, to: NO_END }] : [];
  return [...holding(range.from), ...holding(range.to), ...latest];
}

/**
 * Faults come from their rollup, and other turns from raw rows. Where those are more than `mostRawRows`, totals tell what
 * they can, which is all but the users.
 */
export function planCount(
  sets: readonly TurnSet[],
  { days, steps, mostRawRows }: { days: readonly SpanNode[]; steps: readonly SpanNode[]; mostRawRows: number },
  oversize: Oversize,
): { readings: Reading[]; onlyLatest: boolean } {
  const wide = sets.filter((set) => !FAULT_ROWS.answers(set));
  const since = earliestAffordable(days, wide, mostRawRows);
  const notRaw = since > 0 ? without(ALWAYS, listRawSteps(steps, since, oversize)) : [];
  const applied = sets.flatMap((set) => {
    const [name, isFaults, isInTotals] = [nameRule(set), FAULT_ROWS.answers(set), TOTAL_ROWS.answers(set)];
    return spansByPlace(set).map(({ place, spans }) => ({ place, set, spans, name, isFaults, isInTotals }));
  });

  const readings = [...Map.groupBy(applied, ({ place }) => place)].flatMap(([place, own]): Reading[] => {
    const faults = own.filter(({ isFaults }) => isFaults);
    if (faults.length === own.length) return [{ source: FAULT_ROWS, place, rules: faults }];
    const read = (source: Source, rules: readonly AppliedRule[], left: readonly Span[]): Reading => ({
      source,
      place,
      rules: keepOutside(rules, left),
    });
    const inTotals = own.filter(({ isInTotals }) => isInTotals);
    const wideTime = union(own.flatMap(({ isFaults, spans }) => (isFaults ? [] : spans)));
    const rawTime = wideTime.flatMap((span) => without(span, notRaw));
    return [
      read(own.some(({ set }) => awaitsRetries(set)) ? RAW_ROWS : RAW_WITHOUT_FATES, own, without(ALWAYS, rawTime)),
      read(TOTAL_ROWS, inTotals, rawTime),
      read(FAULT_ROWS, faults, [...rawTime, ...inTotals.flatMap(({ spans }) => spans)]),
    ];
  });
  return { readings, onlyLatest: since > 0 && wide.some(({ span }) => span.from < since) };
}

/** The same turns in two parts: those of the whole UTC days that the range holds, and the rest. */
export function splitAtWholeDays(readings: readonly Reading[], range: Span): { middle: Reading[]; ends: Reading[] } {
  const days = { from: Math.ceil(range.from / DAY) * DAY, to: floorTo(range.to, DAY) };
  if (days.from >= days.to) return { middle: [], ends: [...readings] };
  const leaveOut = (left: readonly Span[]): Reading[] =>
    readings
      .map(({ source, place, rules }) => ({ source, place, rules: keepOutside(rules, left) }))
      .filter(({ rules }) => rules.length > 0);
  return { middle: leaveOut(without(ALWAYS, [days])), ends: leaveOut([days]) };
}
