import { changeInterval, FEWEST_TURNS, type Proportion, rateInterval, trendOf } from "@/lib/statistics/proportions";
import { count, listed, percent, UNKNOWN } from "@/lib/text/figures";
import { duration } from "@/lib/text/times";
import { failureShare } from "../failures";
import type { Figures } from "../figures";
import { brokenShare, type Period } from "../period";
import { FAILURE_WORDS } from "./failures";
import { judgeFix, suspectShare, undeliveredShare } from "./fix-verdict";
import { freeCostBlocks } from "./free-cost";
import { type Block, type Cell, present, type Section, type Table } from "./report";
import { BROKEN, linkTo, type Narrowing, outOf, rateText, signed, spanText, traitText } from "./wording";

type Fix = NonNullable<Figures["fix"]>;

const TOO_FEW = "too few turns to tell";

/** Fields that a fix may well change. */
const CHANGEABLE = ["model", "provider", "version", "instance"] as const;

interface Rate {
  label: string;
  of(period: Period): Proportion | null;
  /** Where its turns are. */
  turns?: Narrowing;
  /** Shown even when it is 0 on both sides. */
  always?: boolean;
}

function ratesOf({ trait }: Fix): Rate[] {
  return present<Rate>([
    { label: "Broken", of: ({ outcomes }) => brokenShare(outcomes), turns: BROKEN, always: true },
    trait && {
      label: `Broken, with ${traitText(trait)}`,
      of: ({ at_risk }) => at_risk,
      turns: { ...BROKEN, [trait.field]: trait.value },
    },
    { label: "Broken and never delivered", of: undeliveredShare, turns: { only: "undelivered" } },
    {
      label: "Empty",
      of: ({ outcomes }) => ({ part: outcomes.judged_outcomes.empty, whole: outcomes.judged_with_text_length }),
      turns: { outcome: "empty", only: "judged" },
    },
    { label: "Suspect", of: suspectShare, turns: { outcome: "suspect", only: "judged" } },
    // A fix that lets calls run longer can trade cut replies for timeouts.
    {
      label: "Errors",
      of: ({ outcomes }) => failureShare(outcomes, "error"),
      turns: FAILURE_WORDS.error.turns,
      always: true,
    },
    {
      label: "Refused or filtered",
      of: ({ outcomes }) => failureShare(outcomes, "filtered"),
      turns: FAILURE_WORDS.filtered.turns,
    },
    { label: "Window mismatched", of: ({ windows }) => windows.mismatched },
  ]);
}

const points = (share: number): string => signed(share, (size) => percent(size).replace("%", ""));

function changeCell(before: Proportion, after: Proportion): Cell {
  const change = changeInterval(before, after);
  const trend = trendOf(before, after);
  if (!change || Math.min(before.whole, after.whole) < FEWEST_TURNS) return { text: TOO_FEW };
  const detail = `${points(change.low)} to ${points(change.high)}`;
  if (trend === "too_few") return { text: TOO_FEW, detail };
  return { text: trend === "same" ? "no clear change" : `${points(change.value)} points`, detail };
}

function rateRow(figures: Figures, { before, after }: Fix, { label, of, turns, always }: Rate): Cell[] | false {
  const [was, is] = [of(before), of(after)];
  if (!was || !is || (!always && was.part + is.part === 0)) return false;
  const cell = (period: Period, counts: Proportion): Cell => {
    const interval = rateInterval(counts);
    if (!interval) return { text: UNKNOWN, detail: "no turns" };
    const href = counts.part > 0 ? linkTo(turns ? "/turns" : "/windows", figures, period, turns) : undefined;
    return {
      text: rateText(counts),
      detail: `${outOf(counts)}; ${percent(interval.low)} to ${percent(interval.high)}`,
      href,
    };
  };
  return [{ text: label }, cell(before, was), cell(after, is), changeCell(was, is)];
}

function durationRow({ before, after }: Fix, label: string, quantile: "median" | "p95"): Cell[] | false {
  const [was, is] = [before.durations, after.durations];
  if (!was && !is) return false;
  const cell = (timed: typeof was): Cell => ({ text: timed ? duration(timed[quantile]) : UNKNOWN });
  const row = (change: string): Cell[] => [{ text: label }, cell(was), cell(is), { text: change }];
  if (!was || !is || Math.min(was.turns, is.turns) < FEWEST_TURNS) return row(TOO_FEW);
  return row(cell(was).text === cell(is).text ? "none" : signed(is[quantile] - was[quantile], duration));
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
    rows: present([
      ...ratesOf(fix).map((rate) => rateRow(figures, fix, rate)),
      windowRow(fix),
      durationRow(fix, "Duration of a call, median", "median"),
      durationRow(fix, "Duration of a call, 95th percentile", "p95"),
    ]),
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
      text: `Before is ${spanText(fix.before, tz)}, and after is ${spanText(fix.after, tz)}. The ranges are 95% confidence intervals, which take turns to be independent.`,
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
