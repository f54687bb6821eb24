import { isKnown } from "@/lib/compare/wording";
import type { ArrivingField } from "@/lib/queries/completeness";
import { count, counted } from "@/lib/text/figures";
import { duration, fullTime } from "@/lib/text/times";
import type { Span } from "@/lib/time/units";
import type { Figures } from "../figures";
import { type Cell, present, type Section } from "./report";
import { linkTo, spanText } from "./wording";

/** A silence is a gap once the range's own rate would have put this many turns in it. */
const TURNS_MISSED = 15;
const MOST_GAPS = 5;

/** What cannot be known of a turn that lacks the field. */
const WITHOUT: [ArrivingField, string][] = [
  ["text_length", "blank replies cannot be told from others"],
  ["request_id", "retries cannot be matched up, and each turn counts as an action of its own"],
  ["billing", "it is not known whether users paid"],
  ["output_tokens", "the length of the reply is not known"],
  ["max_output_tokens", "a cut that the stop reason hides cannot be seen"],
  ["context_window", "the window cannot be compared with the one declared"],
];

/** The longest stretches of whole buckets with no turn, in time order. */
function gapsOf({ buckets, outcomes, span, as_of }: Figures): Span[] {
  const silences: Span[] = [];
  for (const { from, to, turns } of buckets) {
    if (turns > 0 || from >= as_of) continue;
    const last = silences.at(-1);
    if (last?.to === from) last.to = Math.min(to, as_of);
    else silences.push({ from, to: Math.min(to, as_of) });
  }
  const rate = outcomes.turns / (Math.min(span.to, as_of) - span.from);
  return silences
    .filter(({ from, to }) => rate * (to - from) >= TURNS_MISSED)
    .sort((a, b) => b.to - b.from - (a.to - a.from))
    .slice(0, MOST_GAPS)
    .sort((a, b) => a.from - b.from);
}

function someOf(part: number, whole: number, noun: string): string {
  return part === whole ? `any ${noun}` : `${count(part)} of ${counted(whole, noun)}`;
}

function missingFields({ fields, impact }: Figures): Cell[] {
  const missing = (field: string, part: number, whole: number, noun: string, effect: string): Cell | false =>
    part > 0 && { text: `${field} was not logged for ${someOf(part, whole, noun)}.`, detail: `Without it, ${effect}.` };
  const owed = (name: "actions" | "with_charge"): number => impact.owed.reduce((total, row) => total + row[name], 0);
  return present([
    missing(
      "user",
      impact.turns_without_user,
      impact.turns,
      "broken turn",
      "the people hit can be neither counted nor refunded",
    ),
    missing(
      "charged",
      owed("actions") - owed("with_charge"),
      owed("actions"),
      "undelivered paid action",
      "the amount to refund is not known",
    ),
    ...WITHOUT.map(
      ([field, effect]) =>
        fields && missing(field, fields.turns - fields[`with_${field}`], fields.turns, "turn", effect),
    ),
  ]);
}

export function limitsSection(figures: Figures): Section {
  const { cost, outcomes, span, incident, as_of, fix, kept_from } = figures;
  const turns = (narrowing: Record<string, string>): string => linkTo("/turns", figures, span, narrowing);
  const unknown = outcomes.outcomes.unknown;
  const limits = present<Cell>([
    kept_from !== null &&
      kept_from > span.from && {
        text: `Retention has removed the turns from before ${fullTime(kept_from, incident.tz)}.`,
        detail: "They are in no figure here.",
      },
    span.to > as_of && {
      text: "The range has not ended yet.",
      detail: "Turns that are still to come are not counted.",
    },
    ...gapsOf(figures).map((gap) => ({
      text: `No turn was logged for ${duration(gap.to - gap.from)}, from ${spanText(gap, incident.tz)}.`,
      detail: "Either there was no traffic or its logs did not arrive.",
    })),
    cost.unpriced_turns > 0 && {
      text: `No cost is known for ${someOf(cost.unpriced_turns, cost.turns, "turn")}.`,
      detail: "The model has no price or the turn no token counts. Costs here leave those out.",
      href: turns({ only: "unpriced" }),
    },
    cost.partial_turns > 0 && {
      text: `Only part of the cost is known for ${counted(cost.partial_turns, "turn")}.`,
      detail: "A token count or a rate is missing, so the true cost is higher.",
      href: turns({ only: "partial" }),
    },
    unknown > 0 && {
      text: `No known stop reason was logged for ${someOf(unknown, outcomes.turns, "turn")}.`,
      detail: "Those are in no rate, and may have been cut.",
      href: turns({ outcome: "unknown" }),
    },
    ...missingFields(figures),
    fix?.measures.some((measure) => measure.name === "duration_p50" && !isKnown(measure)) === true &&
      outcomes.judged > 0 && {
        text: "duration_ms was not logged.",
        detail: "Without it, a fix that slowed calls down cannot be seen.",
      },
  ]);
  const clean = outcomes.turns > 0 && limits.length === 0;
  return {
    id: "limits",
    heading: "What the data cannot show",
    blocks: present([
      limits.length > 0 && { type: "list", items: limits.map((limit) => ({ ...limit, tone: "blind" })) },
      clean && {
        type: "paragraph",
        text: "Every turn is priced and has the fields that this report leans on, and the logs have no gap.",
      },
      {
        type: "paragraph",
        style: "aside",
        text: "Turnlog keeps no prompts or replies, so it cannot say whether a whole reply was a good one or how long a cut one needed to be. Calls that were never logged are not counted.",
      },
    ]),
  };
}
