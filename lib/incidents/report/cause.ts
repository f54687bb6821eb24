import { count, percent } from "@/lib/text/figures";
import type { Span } from "@/lib/time/units";
import type { Figures } from "../figures";
import type { WindowReading } from "../period";
import { type Block, type List, present, type Section, type Table } from "./report";
import { linkTo, placeText, traitText } from "./wording";

function findingsList({ findings }: Figures): List {
  return {
    type: "list",
    items: findings.map(({ title, advice, severity }) => ({ text: title, detail: advice, tone: severity })),
  };
}

function differencesText({ differences }: Figures): string {
  const each = differences.map(
    (trait) =>
      `${percent(trait.share_in_bad)} of them had ${traitText(trait)}, against ${percent(trait.share_in_rest)} of the rest`,
  );
  return `What set the broken turns apart: ${each.join("; ")}.`;
}

function lengthBlocks(figures: Figures, span: Span): Block[] {
  const { caps, bars, reasoning_share_of_cut: reasoning } = figures.lengths;
  const [worst] = caps;
  if (!worst?.cut) return [];
  const text = present([
    worst.cap === null
      ? `With no cap sent, ${count(worst.cut)} of ${count(worst.turns)} replies were cut, and none ran past ${count(worst.longest)} tokens.`
      : `Under a cap of ${count(worst.cap)} tokens, ${count(worst.cut)} of ${count(worst.turns)} replies were cut.`,
    reasoning && `Reasoning took ${percent(reasoning)} of the cut turns' output.`,
  ]).join(" ");
  return [
    { type: "paragraph", text },
    {
      type: "lengths",
      caption: "Judged turns by output tokens",
      bars,
      caps: caps.flatMap(({ cap }) => cap ?? []),
      href: linkTo("/turns", figures, span, { only: "judged" }),
    },
  ];
}

function mismatchTable(figures: Figures, rows: readonly WindowReading[]): Table {
  return {
    type: "table",
    caption: "Context windows that differed from the one declared",
    headers: ["Where", "Model", "Declared", "Used", "Turns"],
    firstNumeric: 2,
    rows: rows.map(({ env, service, route, model, ...row }) => [
      {
        text: placeText(env, service, route),
        href: linkTo("/windows", figures, figures.fix?.before ?? figures.span, { env, service, route }),
      },
      { text: model ?? "(none)" },

      { text: count(row.declared) },
      { text: count(row.mismatched_runtime) },
      { text: count(row.mismatched_turns), detail: `of ${count(row.turns)}` },
    ]),
  };
}

export function causeSection(figures: Figures): Section | false {
  const mismatched = (figures.fix?.before ?? figures).windows.rows.filter((row) => row.mismatched_turns > 0);
  const blocks = present<Block>([
    figures.findings.length > 0 && findingsList(figures),
    figures.differences.length > 0 && { type: "paragraph", text: differencesText(figures) },
    ...lengthBlocks(figures, figures.fix?.before ?? figures.span),
    mismatched.length > 0 && mismatchTable(figures, mismatched),
  ]);
  return (
    blocks.length > 0 && {
      id: "cause",
      heading: `What the data points to${figures.fix ? ", before the fix" : ""}`,
      blocks,
    }
  );
}
