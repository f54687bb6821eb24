import { count, percent } from "@/lib/text/figures";
import { fullTime } from "@/lib/text/times";
import { type Block, type Cell, type LengthChart, present, type RateChart, type Report } from "./report";

const LEVELS = "▁▂▃▄▅▆▇█";
const WORD_JOINER = "\u2060";

/** One line that shows as itself: no markup, no link, and no mention where the wiki has those. */
function escaped(text: string): string {
  return text
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim()
    .replace(/[\\`*[\]<>|~&#]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|:(?=\/\/)|(?<=www)\./giu, "\\$&")
    .replaceAll("@", `@${WORD_JOINER}`);
}

/** For text that starts a block, where it could also start a list or a rule. */
function opening(markdown: string): string {
  return markdown.replace(/^(\d+)([.)])(?= |$)/, "$1\\$2").replace(/^[-+=]/, "\\$&");
}

function tableOf(headers: readonly string[], firstNumeric: number, rows: readonly string[][]): string {
  const rule = headers.map((_, index) => (index < firstNumeric ? "---" : "---:"));
  return [headers, rule, ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

/** A chart that any wiki can show. A dot is zero, and a blank is no data. */
function sparkline(values: readonly (number | null)[], left: string, right: string): string {
  const peak = Math.max(...values.map((value) => value ?? 0));
  const bars = values.map((value) =>
    value === null ? " " : value === 0 ? "·" : LEVELS[Math.ceil((value / peak) * LEVELS.length) - 1],
  );
  return ["```text", bars.join(""), `${left} `.padEnd(values.length - right.length) + right, "```"].join("\n");
}

function ratesOf({ caption, axis: { edges, tz }, series, judged }: RateChart): string {
  const totals = judged.map((turns, index) =>
    turns === 0 ? null : series.reduce((sum, { values }) => sum + (values[index] ?? 0), 0),
  );
  const [from = "", to = ""] = [edges[0] ?? 0, edges.at(-1) ?? 0].map((edge) => fullTime(edge, tz).slice(5, 16));
  return `**${escaped(caption)}** (the tallest bar is ${percent(Math.max(...totals.map(Number)))})\n\n${sparkline(totals, from, to)}`;
}

function lengthsOf({ caption, bars }: LengthChart): string {
  const turns = bars.map((bar) => bar.turns);
  const tallest = bars[turns.indexOf(Math.max(...turns))];
  const where = tallest?.to ? `${count(tallest.from)} to ${count(tallest.to - 1)}` : `${count(tallest?.from)} or more`;
  return `**${escaped(caption)}** (the tallest bar is ${count(tallest?.turns)}, at ${where})\n\n${sparkline(turns, "0", `${count(bars.at(-1)?.from)}+`)}`;
}

function blockOf(block: Block, base: string): string {
  const linked = ({ text, href }: Cell): string => (href ? `[${escaped(text)}](${base}${href})` : escaped(text));
  const cellOf = (cell: Cell): string => `${linked(cell)}${cell.detail ? ` (${escaped(cell.detail)})` : ""}`;
  switch (block.type) {
    case "paragraph": {
      const mark = block.style === undefined ? "" : block.style === "aside" ? "*" : "**";
      return opening(`${mark}${escaped(block.text)}${mark}`);
    }
    case "figures":
      return block.figures.map((figure) => `- **${escaped(figure.label)}:** ${cellOf(figure)}`).join("\n");
    case "list":
      return block.items
        .map((item) => `- ${opening(present([linked(item), item.detail && escaped(item.detail)]).join(" "))}`)
        .join("\n");
    case "table": {
      const rows = block.rows.map((row) => row.map(cellOf));
      return `**${escaped(block.caption)}**\n\n${tableOf(block.headers.map(escaped), block.firstNumeric, rows)}`;
    }
    case "timeline":
      return tableOf(
        ["Time", "Event", "Details"],
        3,
        block.moments.map((moment) => [moment.time, escaped(moment.label), cellOf(moment)]),
      );
    case "rates":
      return ratesOf(block);
    case "lengths":
      return lengthsOf(block);
  }
}

/** GitHub-flavoured Markdown, whose figures link to Turnlog at `base`. */
export function markdownOf(report: Report, base: string): string {
  const parts = [
    `# ${escaped(report.title)}`,
    present([`**${escaped(report.verdict)}**`, escaped(report.detail)]).join(" "),
    report.about.map(([name, value]) => `- **${name}:** ${escaped(value)}`).join("\n"),
    ...report.sections.flatMap(({ heading, blocks }) => [
      `## ${escaped(heading)}`,
      ...blocks.map((block) => blockOf(block, base)),
    ]),
    `[This report in Turnlog](${base}${report.href})`,
  ];
  return `${parts.join("\n\n")}\n`;
}
