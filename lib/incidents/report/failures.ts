import { FAULT_TURNS } from "@/lib/compare/wording";
import { share } from "@/lib/queries/breakdown";
import { failureShare } from "@/lib/queries/fault-shares";
import type { FailureOutcome } from "@/lib/queries/incidents/failures";
import { count, counted, UNKNOWN } from "@/lib/text/figures";
import type { FailureFigures } from "../failures";
import type { Figures } from "../figures";
import { chartAxis } from "./chart-axis";
import { type Block, type KeyFigures, present, type RateChart, type Table } from "./report";
import { baselineText, linkTo, type Narrowing, outOf, placeText, rateText, usersText } from "./wording";

interface Words {
  /** One of them, as in "First failed call". */
  one: string;
  heading: string;
  whole: [one: string, many: string];
  verb: string;
  turns: Narrowing;
}

export const FAILURE_WORDS: Record<FailureOutcome, Words> = {
  error: {
    one: "failed call",
    heading: "Failed calls",
    whole: ["call", "calls"],
    verb: "failed",
    turns: FAULT_TURNS.errors,
  },
  filtered: {
    one: "refusal",
    heading: "Refused or filtered",
    whole: ["judged turn", "replies"],
    verb: "were refused or filtered",
    turns: FAULT_TURNS.refusals,
  },
};

/** "600 of 1,000 calls (60%) failed, affecting 412 users." */
export function failureSentence({ outcomes }: Figures, failures: FailureFigures): string {
  const { whole, verb } = FAILURE_WORDS[failures.outcome];
  const counts = failureShare(outcomes, failures.outcome);
  const users = failures.users > 0 ? `, affecting ${usersText(failures)}` : "";
  return `${outOf(counts)} ${whole[1]} (${rateText(counts)}) ${verb}${users}.`;
}

function keyFigures(figures: Figures, failures: FailureFigures): KeyFigures {
  const { heading, whole, turns } = FAILURE_WORDS[failures.outcome];
  const counts = failureShare(figures.outcomes, failures.outcome);
  const href = linkTo("/turns", figures, figures.span, turns);
  const { users, actions, lost_actions, turns_without_user } = failures;
  return {
    type: "figures",
    figures: [
      {
        label: heading,
        text: count(counts.part),
        detail: `${rateText(counts)} of ${counted(counts.whole, whole[0])}`,
        href,
      },
      {
        label: "User actions hit",
        text: count(actions),
        detail: `${count(lost_actions)} not made good by a retry`,
        href,
      },
      users === 0
        ? { label: "Users hit", text: UNKNOWN, detail: "user is not logged" }
        : { label: "Users hit", text: `${turns_without_user > 0 ? "at least " : ""}${count(users)}`, href },
    ],
  };
}

function rateChart(figures: Figures, { outcome }: FailureFigures): RateChart {
  const { whole, verb } = FAILURE_WORDS[outcome];
  const counts = figures.buckets.map((bucket) => failureShare(bucket, outcome));
  return {
    type: "rates",
    caption: `Share of ${whole[1]} that ${verb}`,
    axis: chartAxis(figures),
    series: [{ outcome, values: counts.map(({ part, whole }) => share(part, whole)) }],
    judged: counts.map(({ whole }) => whole),
    among: whole[0],
  };
}

function errorsTable({ errors }: FailureFigures): Table {
  return {
    type: "table",
    caption: "The commonest errors",
    headers: ["Error", "Calls"],
    firstNumeric: 1,
    rows: errors.map(({ text, turns }) => [{ text }, { text: count(turns) }]),
  };
}

function placesTable(figures: Figures, { outcome, places }: FailureFigures): Table {
  const { whole, verb, heading, turns: narrowing } = FAILURE_WORDS[outcome];
  return {
    type: "table",
    caption: `Where ${whole[1]} ${verb}`,
    headers: ["Service / route", "Model", heading],
    firstNumeric: 2,
    rows: places.map(({ turns, ...place }) => [
      { text: placeText(place.service, place.route) },
      { text: place.model || UNKNOWN },
      { text: count(turns), href: linkTo("/turns", figures, figures.span, { ...place, ...narrowing }) },
    ]),
  };
}

/** Errors or refusals get a sentence, and room if they stand out. */
export function failureBlocks(figures: Figures, failures: FailureFigures): Block[] {
  const { whole, verb } = FAILURE_WORDS[failures.outcome];
  const comparison = baselineText(failures.baseline, whole[1], verb, figures.span);
  if (!failures.stands_out) {
    return [{ type: "paragraph", text: present([failureSentence(figures, failures), comparison]).join(" ") }];
  }
  return present<Block>([
    keyFigures(figures, failures),
    comparison && { type: "paragraph", text: comparison },
    rateChart(figures, failures),
    failures.errors.length > 0 && errorsTable(failures),
    failures.places.length > 1 && placesTable(figures, failures),
  ]);
}
