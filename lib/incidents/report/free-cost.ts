import { type FreeUsage, perFreeTurn, splitFreeCost } from "@/lib/queries/free-cost-split";
import { FEWEST_TURNS } from "@/lib/statistics/proportions";
import { counted, dollars, listed, percent, signed, UNKNOWN } from "@/lib/text/figures";
import { floorText } from "@/lib/text/spend";
import type { Figures } from "../figures";
import type { Period } from "../period";
import type { Block, Cell } from "./report";
import { linkTo, type Narrowing } from "./wording";

type Fix = NonNullable<Figures["fix"]>;

const PARTS = ["tokens", "retries", "price"] as const;

const amount = (change: number | null | undefined): string =>
  change === null || change === undefined ? UNKNOWN : signed(change, dollars);

const perTurnText = (usage: FreeUsage): string => floorText(perFreeTurn(usage), usage.understated > 0);

function sentenceOf(was: FreeUsage, is: FreeUsage): string {
  const split = splitFreeCost(was, is);
  if (!split || Math.min(was.firsts, is.firsts) < FEWEST_TURNS)
    return "Too few free turns to tell how their cost changed.";
  const { before, after } = split;
  if (dollars(before) === dollars(after)) return `The cost per free turn stayed at ${perTurnText(is)}.`;
  const relative = before > 0 ? ` (${signed(after / before - 1, percent)})` : "";
  const causes = PARTS.filter((part) => split[part]).map((part) => `${amount(split[part])} from ${part}`);
  const why =
    split.tokens === null ? ". Without token counts, tokens and price cannot be told apart" : `: ${listed(causes)}`;
  return `The cost per free turn ${after > before ? "rose" : "fell"} from ${perTurnText(was)} to ${perTurnText(is)}${relative}${why}.`;
}

function rowOf(
  figures: Figures,
  fix: Fix,
  label: string,
  scope: Narrowing,
  usageIn: (period: Period) => FreeUsage | undefined,
): Cell[] {
  const [was, is] = [usageIn(fix.before), usageIn(fix.after)];
  const split = was && is && splitFreeCost(was, is);
  const cell = (period: Period, usage: FreeUsage | undefined): Cell =>
    usage?.firsts
      ? {
          text: perTurnText(usage),
          detail: counted(usage.firsts, "turn"),
          href: linkTo("/cost", figures, period, scope),
        }
      : { text: UNKNOWN, detail: "no turns" };
  const changes = [split && split.after - split.before, ...PARTS.map((part) => split?.[part])];
  return [
    { text: label },
    cell(fix.before, was),
    cell(fix.after, is),
    ...changes.map((change) => ({ text: amount(change) })),
  ];
}

/** What the fix did to the cost of a free turn, for each model and for all. Nothing if no free turn is priced. */
export function freeCostBlocks(figures: Figures, fix: Fix): Block[] {
  const [was, is] = [fix.before.free, fix.after.free];
  const models = [...new Set([...was.rows, ...is.rows].map(({ group }) => group.model ?? ""))];
  if (was.total.firsts + is.total.firsts === 0) return [];
  const rows = models.map((model) =>
    rowOf(figures, fix, model, { model }, ({ free }) => free.rows.find(({ group }) => group.model === model)),
  );
  if (models.length > 1) rows.push(rowOf(figures, fix, "All models", {}, ({ free }) => free.total));
  return [
    {
      type: "paragraph",
      text: sentenceOf(was.total, is.total),
    },
    {
      type: "table",
      caption: "Cost per free turn",
      headers: ["Model", "Before", "After", "Change", ...PARTS.map((part) => `From ${part}`)],
      firstNumeric: 1,
      rows,
    },
  ];
}
