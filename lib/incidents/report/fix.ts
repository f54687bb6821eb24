import { judgeRate } from "@/lib/compare/judge";
import { MEASURES, type MeasureName } from "@/lib/compare/measures";
import type { Judgement } from "@/lib/compare/types";
import { describeChange, figureDetail, figureText, findEvidence } from "@/lib/compare/wording";
import type { Proportion } from "@/lib/statistics/proportions";
import { count, listed, UNKNOWN } from "@/lib/text/figures";
import type { Figures } from "../figures";
import type { Period } from "../period";
import { judgeFix, suspectShare, undeliveredShare } from "./fix-verdict";
import { freeCostBlocks } from "./free-cost";
import { type Block, type Cell, present, type Section, type Table } from "./report";
import { BROKEN, linkTo, type Narrowing, outOf, spanText, traitText } from "./wording";

type Fix = NonNullable<Figures["fix"]>;

const TOO_FEW = "too few turns to tell";

/** Fields that a fix may well change. */
const CHANGEABLE = ["model", "provider", "version", "instance"] as const;

/** Shown even when they are 0 on both sides. A fix that lets calls run longer can trade cut replies for timeouts. */
const ALWAYS: readonly MeasureName[] = ["broken", "errors"];

/** The report says more of these, in a row and a table of their own. */
const SHOWN_APART: readonly MeasureName[] = ["window", "cost_per_free_turn"];

interface Row {
  label: string;
  judgement: Judgement;
  /** Where its turns are. */
  evidence: [path: string, narrowing?: Narrowing];
  always?: boolean;
}

/** The rates that only a postmortem has. */
function listOwnRates({ before, after, trait }: Fix): Row[] {
  const row = (label: string, of: (period: Period) => Proportion | null, ...evidence: Row["evidence"]): Row | null => {
    const [a, b] = [of(before), of(after)];
    return a && b && { label, judgement: judgeRate({ a, b }), evidence };
  };
  const emptyShare = ({ outcomes }: Period): Proportion => ({
    part: outcomes.judged_outcomes.empty,
    whole: outcomes.judged_with_text_length,
  });
  return present<Row>([
    trait &&
      row(`Broken, with ${traitText(trait)}`, ({ at_risk }) => at_risk, "/turns", {
        ...BROKEN,
        [trait.field]: trait.value,
      }),
    row("Broken and never delivered", undeliveredShare, "/turns", { only: "undelivered" }),
    row("Empty", emptyShare, "/turns", { outcome: "empty", only: "judged" }),
    row("Suspect", suspectShare, "/turns", { outcome: "suspect", only: "judged" }),
    row("Window mismatched", ({ windows }) => windows.mismatched, "/windows"),
  ]);
}

function listRows(fix: Fix): Row[] {
  const measured = fix.measures
    .filter(({ name }) => !SHOWN_APART.includes(name))
    .map((judgement): Row => {
      const { name } = judgement;
      return { label: MEASURES[name].label, judgement, evidence: findEvidence(name), always: ALWAYS.includes(name) };
    });
  return measured
    .toSpliced(1, 0, ...listOwnRates(fix))
    .filter(({ judgement, always }) => always || judgement.a.value || judgement.b.value);
}

function changeCell(judgement: Judgement): Cell {
  const { change, verdict } = judgement;
  const words = describeChange(judgement);
  if (!change || !words) return { text: TOO_FEW };
  if (change.low > 0 || change.high < 0) return words;
  return { ...words, text: verdict === "same" || change.value === 0 ? "no clear change" : TOO_FEW };
}

function writeRow(figures: Figures, { before, after }: Fix, { label, judgement, evidence }: Row): Cell[] {
  const [path, narrowing] = evidence;
  const cell = (period: Period, side: "a" | "b"): Cell => {
    const figure = judgement[side];
    const href = figure.value ? linkTo(path, figures, period, narrowing) : undefined;
    const detail = period.outcomes.turns === 0 ? "no turns" : figureDetail(judgement.unit, figure);
    return { text: figureText(judgement.unit, figure), detail, href };
  };
  return [{ text: label }, cell(before, "a"), cell(after, "b"), changeCell(judgement)];
}

function windowRow({ before, after }: Fix): Cell[] | false {
  const used = ({ windows }: Period): string =>
    listed([...new Set(windows.rows.map(({ runtime }) => runtime ?? 0))].sort((a, b) => a - b).map(count));
  const [was, is] = [used(before), used(after)];
  const change = !was || !is ? UNKNOWN : was === is ? "none" : "changed";
  return (
    Boolean(was || is) && [
      { text: "Context window used" },
      { text: was || UNKNOWN },
      { text: is || UNKNOWN },
      { text: change },
    ]
  );
}

function comparison(figures: Figures, fix: Fix): Table {
  return {
    type: "table",
    caption: "Before and after the fix",
    headers: ["Measure", "Before", "After", "Change"],
    firstNumeric: 1,
    rows: present([...listRows(fix).map((row) => writeRow(figures, fix, row)), windowRow(fix)]),
  };
}

function blocksOf(figures: Figures, fix: Fix): Block[] {
  const { tone, text } = judgeFix(fix);
  const { tz, filters } = figures.incident;
  const pinned = fix.after.outcomes.turns === 0 ? CHANGEABLE.filter((field) => filters[field]) : [];
  const { broken, recovered } = fix.after.recovery;
  return present<Block>([
    { type: "paragraph", style: tone, text },
    pinned.length > 0 && {
      type: "paragraph",
      text: `The incident filters by ${listed(pinned)}. If the fix changed that, the turns after it are outside the scope.`,
    },
    recovered > 0 && {
      type: "paragraph",
      text: `After the fix, a retry made good ${outOf({ part: recovered, whole: broken })} broken turns.`,
    },
    comparison(figures, fix),
    {
      type: "paragraph",
      style: "aside",
      text: `Before is ${spanText(fix.before, tz)}, and after is ${spanText(fix.after, tz)}. The ranges are 95% confidence intervals, which take turns to be independent. Changes allow for the mix of routes. Times are within 2%.`,
    },
    ...freeCostBlocks(figures, fix),
  ]);
}

export function fixSection(figures: Figures): Section {
  const unfixed: Block = {
    type: "paragraph",
    style: "blind",
    text: "No time of a fix has been recorded, so there is nothing to compare.",
  };
  return { id: "fix", heading: "Did the fix work?", blocks: figures.fix ? blocksOf(figures, figures.fix) : [unfixed] };
}
