import type { Timeline } from "@/lib/queries/findings/timeline";
import { freeUsage, splitFreeCost } from "@/lib/queries/free-cost-split";
import { BROKEN_OUTCOMES } from "@/lib/records/outcome";
import { listed, percent } from "@/lib/text/figures";
import type { Span } from "@/lib/time/units";
import { type Detection, filtersOf, roughTimingOf, type Timing, type Where } from "./detection";
import type { Facts } from "./facts";
import type { Stretch } from "./history";
import { sumOf } from "./rates";

/** What all findings about the cost of free turns have in common. */
export const FREE_TURNS = {
  kind: "free_cost_rise",
  narrowedTo: { billing: ["free"] },
  turnCount: { among: "turns" },
} as const;

export function timingOfSpend(
  timeline: Timeline,
  last_ts: readonly number[],
  stretch: Stretch,
  endedBy: number | null,
): Timing {
  const resolvedAt = endedBy === null ? null : (last_ts[endedBy] ?? null);
  const history = { first: stretch.first, last: stretch.last, reopened: false, resolvedAt };
  return roughTimingOf(timeline, history, { first_ts: timeline.starts, last_ts }, last_ts);
}

const CURES = {
  volume: "More free turns are being served: check for abuse, and for limits per user.",
  "tokens per turn": "Turns have grown: look at the prompt, the history kept, the cap and the reasoning effort.",
  retries: "More calls are retries: fix what makes the first attempt fail.",
  price: "Each token costs more: look for a dearer model or a new price.",
  "cost per call": "Each call costs more. Log input_tokens and output_tokens to tell longer turns from a higher price.",
};

/** Why free turns cost more in one span than in another. Volume is a cause only of a rise in the total. */
export async function whyDearer(
  { data, timeline }: Facts,
  where: Where,
  spans: readonly [before: Span, after: Span],
  of: "each" | "total",
): Promise<Pick<Detection, "advice" | "outcomes">> {
  const filters = { ...timeline.filters, ...filtersOf(where) };
  const usageIn = async (span: Span) => (await freeUsage(data, { ...span, filters }, { groupBy: [], limit: 1 })).total;
  const [was, is] = await Promise.all([usageIn(spans[0]), usageIn(spans[1])]);
  const split = splitFreeCost(was, is);
  if (!split) return { advice: CURES.retries, outcomes: [] };
  const perTurn: Record<keyof typeof CURES, number | null> = {
    volume: of === "total" ? split.before * (1 - was.firsts / is.firsts) : null,
    "tokens per turn": split.tokens,
    retries: split.retries,
    price: split.price,
    "cost per call": split.tokens === null ? split.after - split.before - split.retries : null,
  };
  const parts = Object.entries(perTurn)
    .flatMap(([name, amount]) => (amount === null ? [] : { name: name as keyof typeof CURES, amount }))
    .sort((a, b) => b.amount - a.amount);
  const [main, rise] = [parts[0]?.name ?? "retries", sumOf(parts, ({ amount }) => amount)];
  const shares = parts.map(({ name, amount }) => `${name} ${percent(Math.round((100 * amount) / rise) / 100 || 0)}`);
  return {
    advice: `${CURES[main]} The rise splits into ${listed(shares)}.`,
    // Only through retries does it follow from a fault in the turns.
    outcomes: main === "retries" ? [...BROKEN_OUTCOMES, "error"] : [],
  };
}
