import { hull } from "@/lib/queries/findings/spans";
import { type RouteCells, readUsage } from "@/lib/queries/findings/spending";
import { PAST } from "@/lib/queries/findings/timeline";
import { type FreeUsage, splitFreeCost, USAGE_SUMS } from "@/lib/queries/free-cost-split";
import { BROKEN_OUTCOMES } from "@/lib/records/outcome";
import { listed, percent } from "@/lib/text/figures";
import { floorTo, HOUR, type Span } from "@/lib/time/units";
import { type Detection, nameOf } from "../detection";
import type { Facts } from "../facts";
import { groupsOf, sumOf } from "../rates";
import { cellsIn, type Hourly, routesAt } from "./hours";

const CURES = {
  volume: "More turns are being served: check for abuse or a loop, and for limits per user.",
  "tokens per turn": "Turns have grown: look at the prompt, the history kept, the cap and the reasoning effort.",
  retries: "More calls are retries: fix what makes the first attempt fail.",
  price: "Each token costs more: look for a dearer model or a new price.",
  "cost per call": "Each call costs more: look for longer turns, a dearer model or a new price.",
};
type Cause = keyof typeof CURES;

/** A smaller part of a rise is not worth naming. */
const LEAST_SHARE = 0.01;

/** Spend to be explained, against the week before it. */
export interface Unexplained {
  series: Pick<Hourly, "where" | "billed">;
  span: Span;
  /** What the span would usually have cost. Without it the rise is in each turn's cost, and volume is no cause. */
  usualUsd?: number;
}

export type Explanation = Pick<Detection, "advice" | "outcomes">;

function weekBefore({ from }: Span): Span {
  return { from: Math.max(0, floorTo(from, HOUR) - PAST), to: from };
}

function addUsage(rows: readonly RouteCells<string>[], { from, to }: Span): FreeUsage {
  const cells = rows.flatMap((row) => cellsIn(row, from, to));
  const sums = Object.keys(USAGE_SUMS).map((name) => [name, sumOf(cells, (cell) => cell[name] ?? 0)]);
  return Object.fromEntries(sums);
}

/** The parts of the rise in dollars per turn, largest first. */
function splitRise(was: FreeUsage, is: FreeUsage, usualUsd: number | undefined): [Cause, number][] {
  const split = splitFreeCost(was, is);
  // With no first attempt, all that was spent went on retries.
  if (!split) return [["retries", 1]];
  const parts: [Cause, number][] = [
    ["volume", usualUsd === undefined ? 0 : split.before - usualUsd / is.firsts],
    ["tokens per turn", split.tokens ?? 0],
    ["retries", split.retries],
    ["price", split.price ?? 0],
    ["cost per call", split.tokens === null ? split.after - split.before - split.retries : 0],
  ];
  return parts.filter(([, amount]) => amount > 0).sort((a, b) => b[1] - a[1]);
}

/** Names the route and model that took most of the spend, where there is more than one. */
function describeLargest(rows: readonly RouteCells<string>[], { span, series }: Unexplained): string | undefined {
  const spent = groupsOf(rows, ({ route, model }) => [route, model]).map((own) => {
    const { first_dollars, retry_dollars } = addUsage(own, span);
    return { ...own[0], usd: first_dollars + retry_dollars };
  });
  const [largest, other] = spent.toSorted((a, b) => b.usd - a.usd);
  if (!largest?.model || !other || 2 * largest.usd <= sumOf(spent, ({ usd }) => usd)) return undefined;
  const where = series.where.route === undefined && largest.route ? ` on ${nameOf(largest)}` : "";
  return `Most of the spend went to ${largest.model}${where}.`;
}

function explain(rows: readonly RouteCells<string>[], rise: Unexplained): Explanation {
  const is = addUsage(rows, rise.span);
  const parts = splitRise(addUsage(rows, weekBefore(rise.span)), is, rise.usualUsd);
  const [main = "volume"] = parts[0] ?? [];
  const whole = sumOf(parts, ([, amount]) => amount);
  const shares = parts
    .filter(([, amount]) => amount >= LEAST_SHARE * whole)
    .map(([name, amount]) => `${name} ${percent(Math.round((100 * amount) / whole) / 100)}`);
  const sentences = [
    CURES[main],
    shares.length > 1 && `The rise splits into ${listed(shares)}.`,
    describeLargest(rows, rise),
    main === "cost per call" && is.counted === 0 && "Log input_tokens and output_tokens to tell these apart.",
  ];
  return {
    advice: sentences.filter(Boolean).join(" "),
    // Only through retries does it follow from a fault in the turns.
    outcomes: main === "retries" ? [...BROKEN_OUTCOMES, "error"] : [],
  };
}

/** Reads once what it takes to split each of these rises by cause. */
export async function readCauses(
  { data, timeline }: Facts,
  all: readonly Unexplained[],
): Promise<(rise: Unexplained) => Explanation> {
  const spans = all.flatMap(({ span }) => [weekBefore(span), span]);
  const starts = [...new Set(spans.flatMap(({ from, to }) => [from, to]))].sort((a, b) => a - b);
  const service = [...new Set(all.map(({ series }) => series.where.service))];
  const filters = { ...timeline.filters, service };
  const read = all.length === 0 ? [] : await readUsage(data, { ...hull(spans), filters }, starts);
  const byService = new Map(groupsOf(read, (row) => row.service).map((own) => [own[0].service, own]));
  return (rise) => {
    const { where, billed } = rise.series;
    const rows = routesAt(byService.get(where.service) ?? [], where);
    return explain(billed === "all" ? rows : rows.filter(({ billing }) => billing === billed), rise);
  };
}
