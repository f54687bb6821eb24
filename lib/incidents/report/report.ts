import type { LengthBar } from "@/lib/queries/output-lengths";
import type { Outcome } from "@/lib/records/outcome";

/** `blind` is "cannot see", which must never pass for `good`. */
export type Tone = "critical" | "warning" | "info" | "good" | "blind";

/** All text in a report is plain text, and every `href` a path within Turnlog. */
export interface Cell {
  text: string;
  /** The counts behind a rate, or its interval. */
  detail?: string;
  href?: string;
}

export interface Paragraph {
  type: "paragraph";
  text: string;
  /** A conclusion has a tone, and an aside is the small print. */
  style?: Tone | "aside";
}

export interface KeyFigures {
  type: "figures";
  figures: (Cell & { label: string })[];
}

export interface Table {
  type: "table";
  caption: string;
  /** Columns from `firstNumeric` on hold figures. */
  headers: string[];
  firstNumeric: number;
  rows: Cell[][];
}

export interface List {
  type: "list";
  items: (Cell & { tone?: Tone })[];
}

export interface Moment extends Cell {
  time: string;
  label: string;
  tone?: Tone;
  /** For a note, so that the draft can offer to remove it. */
  noteId?: string;
}

export interface Timeline {
  type: "timeline";
  moments: Moment[];
}

/** Stacked shares of judged turns over time. A null value is a bucket with none. */
export interface RateChart {
  type: "rates";
  caption: string;
  axis: { edges: number[]; tz: string; markers: { ts: number; title: string }[] };
  series: { outcome: Outcome; values: (number | null)[] }[];
  judged: number[];
  /** What `judged` counts one of, if not a judged turn. */
  among?: string;
}

export interface LengthChart {
  type: "lengths";
  caption: string;
  bars: LengthBar[];
  caps: number[];
  href: string;
}

export type Block = Paragraph | KeyFigures | Table | List | Timeline | RateChart | LengthChart;

export interface Section {
  id: "summary" | "impact" | "cause" | "timeline" | "fix" | "limits";
  heading: string;
  blocks: Block[];
}

/**
 * A postmortem with every figure and sentence written out. The page, the Markdown and the HTML only lay it out, and
 * a revision stores it whole, so a block that was ever frozen must stay readable.
 */
export interface Report {
  title: string;
  href: string;
  tone: Tone;
  verdict: string;
  detail: string;
  about: [name: string, value: string][];
  sections: Section[];
}

/** Leaves out the parts that do not apply. */
export function present<Part>(parts: readonly (Part | false | null | undefined | "" | 0)[]): Part[] {
  return parts.filter((part): part is Part => Boolean(part));
}
