import { share } from "@/lib/queries/breakdown";
import type { Debts, Owed } from "@/lib/queries/debts";
import { brokenShare } from "@/lib/queries/fault-shares";
import type { Fault } from "@/lib/queries/truncation";
import { count, counted, decimal, listed, percent, UNKNOWN } from "@/lib/text/figures";
import { costText } from "@/lib/text/spend";
import { findLeading } from "../failures";
import type { Figures } from "../figures";
import { chartAxis } from "./chart-axis";
import { failureBlocks } from "./failures";
import { type Block, type Cell, type KeyFigures, present, type RateChart, type Section, type Table } from "./report";
import { BROKEN, baselineText, linkTo, type Narrowing, placeText, rateText } from "./wording";

const MEANINGS: Record<Fault, string> = {
  truncated: "stopped mid-reply",
  starved: "ran out of tokens before any text",
  empty: "ended with no text",
  suspect: "stopped exactly at the cap",
};
const FAULTS = Object.keys(MEANINGS) as Fault[];

export function chargeText({ actions, with_charge, charged }: Owed): string {
  return with_charge === 0 ? UNKNOWN : `${with_charge < actions ? "at least " : ""}${decimal(charged)}`;
}

export function owedSentence(impact: Debts): string | false {
  const actions = impact.owed_turns;
  const floor = impact.owed_without_user > 0 ? "At least " : "";
  const users = impact.owed_users > 0 ? floor + counted(impact.owed_users, "user") : "Users";
  return actions > 0 && `${users} paid for ${counted(actions, "action")} that never got a whole reply.`;
}

/** Without `text_length`, an empty reply would have passed unseen. */
export function unbrokenSentence({ judged, judged_with_text_length }: Figures["outcomes"]): string {
  return `No reply was cut off${judged_with_text_length === judged ? " or empty" : ""} among ${counted(judged, "judged turn")}.`;
}

function charged(figures: Figures): Cell {
  const { impact, span } = figures;
  const [only, other] = impact.owed;
  if (!only) {
    const unknown = impact.unlabelled_turns > 0;
    return {
      text: unknown ? UNKNOWN : "0",
      detail: unknown ? `no billing on ${counted(impact.unlabelled_turns, "turn")}` : "no paid action was lost",
    };
  }
  return {
    text: other ? "By service" : chargeText(only),
    detail: `for ${counted(impact.owed_turns, "undelivered action")}${other || only.with_charge === 0 ? "" : ", in the service's own unit"}`,
    href: linkTo("/turns", figures, span, { only: "owed" }),
  };
}

function keyFigures(figures: Figures): KeyFigures {
  const { impact, outcomes, cost, span } = figures;
  const href = linkTo("/turns", figures, span, BROKEN);
  const { users, turns_without_user: nameless } = impact;
  return {
    type: "figures",
    figures: [
      {
        label: "Broken turns",
        text: count(impact.turns),
        detail: `${rateText(brokenShare(outcomes))} of ${count(outcomes.judged)} judged`,
        href,
      },
      {
        label: "User actions hit",
        text: count(impact.actions),
        detail: `${count(impact.undelivered_actions)} never delivered`,
        href: linkTo("/turns", figures, span, impact.undelivered_turns > 0 ? { only: "undelivered" } : BROKEN),
      },
      users === 0
        ? { label: "Users hit", text: UNKNOWN, detail: "user is not logged" }
        : {
            label: "Users hit",
            text: `${nameless > 0 ? "at least " : ""}${count(users)}`,
            detail: impact.owed_users > 0 ? `${count(impact.owed_users)} paid for a broken reply` : undefined,
            href,
          },
      {
        label: "Provider cost wasted",
        text: costText(impact.wasted),
        detail: cost.cost_usd === null ? "no turn has a price" : `of ${costText(cost)} spent`,
        href,
      },
      { label: "Charged for broken replies", ...charged(figures) },
    ],
  };
}

function breakdownText({ outcomes, impact, baseline, span }: Figures): string {
  const { judged_outcomes: faults, truncation_rate } = outcomes;
  const kinds = FAULTS.filter((fault) => fault !== "suspect" && faults[fault] > 0);
  return present([
    `Of the broken turns, ${listed(kinds.map((fault) => `${count(faults[fault])} ${MEANINGS[fault]} (${fault})`))}.`,
    truncation_rate && `The truncation rate was ${percent(truncation_rate)}.`,
    impact.recovered_turns > 0 && `Retries made good ${counted(impact.recovered_turns, "turn")}.`,
    impact.refunded_turns > 0 && `The charges leave out ${counted(impact.refunded_turns, "turn")} already refunded.`,
    baselineText(baseline, "turns", "broke", span),
  ]).join(" ");
}

function rateChart(figures: Figures): RateChart {
  const { buckets, outcomes } = figures;
  return {
    type: "rates",
    caption: "Share of judged turns that went wrong",
    axis: chartAxis(figures),
    series: FAULTS.filter((fault) => outcomes.judged_outcomes[fault] > 0).map((outcome) => ({
      outcome,
      values: buckets.map(({ judged, judged_outcomes }) => share(judged_outcomes[outcome], judged)),
    })),
    judged: buckets.map(({ judged }) => judged),
  };
}

function placesTable(figures: Figures): Table {
  return {
    type: "table",
    caption: "Where turns broke",
    headers: ["Service / route", "Model", "Judged", "Broken", "Rate"],
    firstNumeric: 2,
    rows: figures.places.map(({ group, ...counts }) => {
      const broken = brokenShare(counts);
      const link = (narrowing: Narrowing): string =>
        linkTo("/turns", figures, figures.span, { ...group, ...narrowing });
      return [
        { text: placeText(group.service, group.route) },
        { text: group.model ?? UNKNOWN },
        { text: count(broken.whole), href: link({ only: "judged" }) },
        { text: count(broken.part), href: broken.part > 0 ? link(BROKEN) : undefined },
        { text: rateText(broken) },
      ];
    }),
  };
}

function owedTable(figures: Figures): Table {
  return {
    type: "table",
    caption: "Owed, in each service's own unit",
    headers: ["Service", "Undelivered actions", "Charged"],
    firstNumeric: 1,
    rows: figures.impact.owed.map((row) => [
      { text: row.service },
      {
        text: count(row.actions),
        href: linkTo("/turns", figures, figures.span, { service: row.service, only: "owed" }),
      },
      { text: chargeText(row) },
    ]),
  };
}

export function impactSection(figures: Figures): Section {
  const { impact, outcomes, places, cost } = figures;
  const { suspect } = outcomes.judged_outcomes;
  const blocks = present<Block>([
    outcomes.judged === 0 && {
      type: "paragraph",
      style: "blind",
      text: "With no judged turn, the impact on replies is not known.",
    },
    outcomes.judged > 0 &&
      impact.turns === 0 && {
        type: "paragraph",
        text: `${unbrokenSentence(outcomes)} Provider cost of all turns: ${costText(cost)}.`,
      },
    impact.turns > 0 && keyFigures(figures),
    impact.turns > 0 && { type: "paragraph", text: breakdownText(figures) },
    suspect > 0 && {
      type: "paragraph",
      text: `${counted(suspect, "turn")} ${MEANINGS.suspect} without saying so (suspect), and ${suspect === 1 ? "is" : "are"} not counted as broken.`,
    },
    impact.turns + suspect > 0 && rateChart(figures),
    impact.turns > 0 && places.length > 1 && placesTable(figures),
  ]);
  const { failures } = figures;
  const leading = findLeading(failures, impact.turns);
  const describe = (some: Figures["failures"]): Block[] => some.flatMap((each) => failureBlocks(figures, each));
  return {
    id: "impact",
    heading: "Impact",
    blocks: present([
      ...describe(leading),
      ...blocks,
      ...describe(failures.filter((each) => !leading.includes(each))),
      // The key figures of broken turns have one service's charges.
      impact.owed.length > (impact.turns > 0 ? 1 : 0) && owedTable(figures),
    ]),
  };
}
