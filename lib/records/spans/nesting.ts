import type { Turn } from "../types";
import { type Calls, haveSameInput, haveSameOutput } from "./calls";
import type { Line } from "./lines";
import { addTo, endTime, isRoot, MOST_ANCESTORS, runsWithin, type Trace } from "./trace";

/** Keeps the work linear in a trace of very many spans. */
const MOST_COMPARED = 64;

/** A line as it lies beneath a call's span. */
interface Inner {
  line: Line;
  /** No other span is between them, such as that of a tool which made a call of its own. */
  isDirect: boolean;
  /** How many spans around it it has been offered to. */
  offers: number;
}

type Links = Map<Line, { outer: Line; isDirect: boolean }>;

/** Links each line to the nearest call's span among its ancestors. */
function linkByAncestors(lines: readonly Line[], trace: Trace): Links {
  const spans = new Map(lines.filter(({ role }) => role !== "event").map((line) => [line.key, line]));
  const links: Links = new Map();
  for (const line of lines) {
    let isDirect = true;
    for (const key of trace.ancestors(line)) {
      const outer = spans.get(key);
      if (outer) {
        links.set(line, { outer, isDirect });
        break;
      }
      isDirect = false;
    }
  }
  return links;
}

/**
 * Where a span between two has not arrived, or is no call and came apart from both, their counts and times still tell:
 * a span is linked to one that it ran within, if that has its counts or the sum of several such. Two spans of one
 * instrumentation may well be two calls, unless one is the root.
 */
function linkByCounts(lines: readonly Line[], trace: Trace, links: Links): void {
  const taken = new Set([...links].flatMap(([{ role }, { outer }]) => (role === "event" ? [] : [outer])));
  const spans = lines
    .filter(({ role, turn }) => role !== "event" && turn.output_tokens !== undefined)
    .sort(
      (a, b) =>
        Number(isRoot(b)) - Number(isRoot(a)) ||
        a.turn.ts - b.turn.ts ||
        endTime(b) - endTime(a) ||
        (a.key < b.key ? -1 : 1),
    );
  const mayLieIn = (line: Line, outer: Line): boolean =>
    (line.source !== outer.source || isRoot(outer)) &&
    runsWithin(line, outer) &&
    !links.has(line) &&
    !isRoot(line) &&
    trace.isBeneath(line, outer) !== false;
  const link = (inner: readonly Line[], outer: Line): void => {
    for (const line of inner) links.set(line, { outer, isDirect: false });
    taken.add(outer);
  };

  const byOutput = new Map<number | undefined, Line[]>();
  for (const line of spans) {
    const alike = addTo(byOutput, line.turn.output_tokens, line).slice(-MOST_COMPARED - 1, -1);
    const outer = alike.findLast(
      (each) => !taken.has(each) && haveSameInput(line.turn, each.turn) && mayLieIn(line, each),
    );
    if (outer) link([line], outer);
  }
  for (const [index, outer] of spans.entries()) {
    if (taken.has(outer)) continue;
    const inner = spans.slice(index + 1, index + 1 + MOST_COMPARED).filter((line) => mayLieIn(line, outer));
    const addsUp = (count: "input_tokens" | "output_tokens"): boolean =>
      inner.reduce((total, { turn }) => total + (turn[count] ?? 0), 0) === outer.turn[count];
    if (inner.length > 1 && addsUp("input_tokens") && addsUp("output_tokens")) link(inner, outer);
  }
}

/** Each line after all those beneath it. Lines whose parents form a loop come last, and are linked to nothing. */
function sortInnermostFirst(lines: readonly Line[], links: Links): Line[] {
  const waiting = new Map<Line, number>();
  for (const { outer } of links.values()) waiting.set(outer, (waiting.get(outer) ?? 0) + 1);
  const sorted = lines.filter((line) => !waiting.has(line));
  for (const line of sorted) {
    const outer = links.get(line)?.outer;
    if (!outer) continue;
    const left = (waiting.get(outer) ?? 0) - 1;
    waiting.set(outer, left);
    if (left === 0) sorted.push(outer);
  }
  return sorted.concat(lines.filter((line) => waiting.get(line)));
}

function endDifferently(a: Turn, b: Turn): boolean {
  const [failed, other] = a.error === undefined ? [b, a] : [a, b];
  return (
    failed.error !== undefined && other.error === undefined && (other.stop_reason ?? other.output_tokens) !== undefined
  );
}

/** Which of the calls beneath a span it tells of too. Calls side by side are separate, so it stands for one at most. */
function findSameCall(outer: Line, beneath: readonly Inner[], calls: Calls): Inner | undefined {
  const own = calls.find(outer);
  const { turn } = own.counted;
  const countsOf = ({ line }: Inner): Turn => calls.find(line).counted.turn;
  const allUncounted = beneath.every((inner) => countsOf(inner).output_tokens === undefined);
  const tests: ((inner: Inner) => boolean)[] = [
    ({ line }) => calls.find(line) === own,
    (inner) => inner.isDirect && haveSameOutput(countsOf(inner), turn),
    (inner) => haveSameOutput(countsOf(inner), turn),
    (inner) => inner.isDirect && inner.line.source !== outer.source && haveSameInput(countsOf(inner), turn),
    // With no counts to compare, they differ only if one failed and the other ended well.
    (inner) => (turn.output_tokens === undefined || allUncounted) && !endDifferently(countsOf(inner), turn),
  ];
  for (const test of tests) {
    const same = beneath.findLast(test);
    if (same) return same;
  }
  return undefined;
}

/** A span with several calls directly beneath it is none itself, even if the counts of some are still missing. */
function sumsUp({ turn }: Line, beneath: readonly Inner[], calls: Calls): boolean {
  const addUp = (some: readonly Inner[]): number =>
    [...new Set(some.map(({ line }) => calls.find(line)))].reduce(
      (total, { counted }) => total + (counted.turn.output_tokens ?? 0),
      0,
    );
  const { output_tokens: output } = turn;
  if (!output) return false;
  const direct = beneath.filter(({ isDirect }) => isDirect);
  return addUp(beneath) === output || (direct.length > 1 && addUp(direct) > 0 && addUp(direct) <= output);
}

/** Joins a span to the call beneath it that it tells of or sums up, and gives what a span around it may tell of. */
function settle(outer: Line, beneath: Inner[], calls: Calls): Inner[] {
  beneath.sort((a, b) => a.line.turn.ts - b.line.turn.ts || (a.line.key < b.line.key ? -1 : 1));
  // A call may have both an event and a second span beneath it.
  const kinds = [true, false].map((isEvent) => beneath.filter(({ line }) => (line.role === "event") === isEvent));
  const same = outer.role === "sum" ? [] : kinds.flatMap((kind) => findSameCall(outer, kind, calls) ?? []);
  for (const { line } of same) calls.join(line, outer);
  if (same.length === 0 && kinds.some((kind) => sumsUp(outer, kind, calls))) outer.role = "sum";
  const itself = { line: outer, isDirect: true, offers: 0 };
  if (outer.role !== "sum")
    return same.length === 0 ? [itself] : [itself, ...beneath.filter((each) => !same.includes(each))];
  // It is kept with a call beneath it, to be known when it is sent again.
  if (beneath[0]) calls.join(beneath[0].line, outer);
  return beneath;
}

/** Joins the nested spans and events of one service in one trace. Gives the lines, innermost first. */
export function joinNested(lines: readonly Line[], trace: Trace, calls: Calls): Line[] {
  const links = linkByAncestors(lines, trace);
  linkByCounts(lines, trace, links);
  const sorted = sortInnermostFirst(lines, links);
  const beneath = new Map<Line, Inner[]>();
  for (const line of sorted) {
    const offered = settle(line, beneath.get(line) ?? [], calls);
    const link = links.get(line);
    if (!link) continue;
    for (const { line, isDirect, offers } of offered) {
      if (offers < MOST_ANCESTORS)
        addTo(beneath, link.outer, { line, isDirect: isDirect && link.isDirect, offers: offers + 1 });
    }
  }
  return sorted;
}
