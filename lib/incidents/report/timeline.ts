import type { EdgeTurn } from "@/lib/queries/incidents/edge-turn";
import type { Rollout } from "@/lib/queries/incidents/rollouts";
import { count, counted, listed } from "@/lib/text/figures";
import { duration, fullTime } from "@/lib/text/times";
import { MINUTE } from "@/lib/time/units";
import type { Happening } from "../events";
import { findLeading } from "../failures";
import type { Figures } from "../figures";
import { FAILURE_WORDS } from "./failures";
import { type Block, type Moment, present, type Section } from "./report";
import { BROKEN, linkTo, placeText } from "./wording";

/** Of each of rollouts, episodes and other happenings. More would bury the story. */
const MOST_SHOWN = 20;

const ALERT_LABELS = { firing: "Alert", worsened: "Alert: worse", spread: "Alert: spreading" };

type Entry = Omit<Moment, "time"> & { ts: number };

function turnEntry(figures: Figures, turn: EdgeTurn, label: string): Entry {
  const { ts, service, route, model, outcome, output_tokens } = turn;
  return {
    ts,
    label,
    tone: "critical",
    text: `${placeText(service, route)} on ${model}: ${outcome}${output_tokens === null ? "" : ` after ${counted(output_tokens, "output token")}`}`,
    href: linkTo("/turns", figures, { from: ts, to: ts + 1 }, BROKEN),
  };
}

/** The first and last of the errors, and of the refusals, that stand out. */
function failureEntries(figures: Figures): Entry[] {
  return figures.failures.flatMap(({ outcome, stands_out, first_ts, last_ts, turns }) => {
    const { one, turns: narrowing } = FAILURE_WORDS[outcome];
    const entry = (which: string, ts: number): Entry => ({
      ts,
      label: `${which} ${one}`,
      tone: outcome === "error" ? "critical" : "warning",
      text: `The ${which.toLowerCase()} of ${count(turns)} in this range`,
      href: linkTo("/turns", figures, { from: ts, to: ts + 1 }, narrowing),
    });
    return present([stands_out && entry("First", first_ts), stands_out && turns > 1 && entry("Last", last_ts)]);
  });
}

function rolloutEntry({ ts, last_ts, type, env, service, version, model, instances, ...declared }: Rollout): Entry {
  const who = `${instances > 1 ? `${count(instances)} instances of ` : ""}${service}${env ? ` in ${env}` : ""}`;
  const what =
    type === "startup" ? `${who} started${version ? ` on ${version}` : ""}` : `The config of ${who} was read`;
  return {
    ts,
    label: type === "startup" ? "Startup" : "Config",
    text: `${what}${last_ts - ts >= MINUTE ? `, over ${duration(last_ts - ts)}` : ""}`,
    detail: present([
      model,
      declared.max_output_tokens !== null && `cap ${count(declared.max_output_tokens)}`,
      declared.context_window !== null && `window ${count(declared.context_window)}`,
    ]).join(", "),
  };
}

function happeningEntry({ ts, kind, title, by, note }: Happening): Entry {
  switch (kind) {
    case "marker":
      return { ts, label: "Marker", text: title };
    case "began":
      return { ts, label: "Began", tone: "warning", text: title };
    case "ended":
      return { ts, label: "Recovered", tone: "good", text: title };
    case "firing":
    case "worsened":
    case "spread":
      return { ts, label: ALERT_LABELS[kind], tone: "warning", text: `Sent to ${listed(by)}`, detail: title };
    case "withdrawn":
      return { ts, label: "No longer found", text: `Sent to ${listed(by)}`, detail: title };
    case "resolved":
      return { ts, label: "All clear", tone: "good", text: `Sent to ${listed(by)}`, detail: title };
    default:
      return {
        ts,
        label: kind === "mute" ? "Muted" : "Acknowledged",
        text: `By ${listed(by)}${note && `: ${note}`}`,
        detail: title,
      };
  }
}

/** The first few and the last few, which is where a cause and its fix are. */
function ends(entries: readonly Entry[]): Entry[] {
  const inOrder = entries.toSorted((a, b) => a.ts - b.ts);
  return inOrder.filter((_, index) => index < MOST_SHOWN / 2 || index >= inOrder.length - MOST_SHOWN / 2);
}

/** The first sign of the commonest fault. */
function findFirstSign({ first_broken, impact, failures, windows }: Figures): [ts: number, name: string] {
  const [failure] = findLeading(failures, impact.turns);
  if (failure) return [failure.first_ts, FAILURE_WORDS[failure.outcome].one];
  return first_broken ? [first_broken.ts, "broken turn"] : [Date.parse(windows.first_mismatch ?? ""), "mismatch"];
}

/** How long each step of the response took. */
function responseText(figures: Figures): string {
  const { happenings, incident } = figures;
  const [began, sign] = findFirstSign(figures);
  const firstOf = (kind: Happening["kind"]): number =>
    Math.min(...happenings.filter((event) => event.kind === kind && event.ts >= began).map(({ ts }) => ts));
  const steps = Object.entries({
    "the first alert": firstOf("firing"),
    acknowledgement: firstOf("acknowledge"),
    "the fix": Date.parse(incident.fixed_at ?? ""),
  })
    .filter(([, ts]) => Number.isFinite(ts) && ts >= began)
    .map(([step, ts]) => `${duration(ts - began)} to ${step}`);
  return steps.length === 0 ? "" : `From the first ${sign} it took ${listed(steps)}.`;
}

export function timelineSection(figures: Figures): Section {
  const { incident, first_broken: first, last_broken: last, windows, rollouts, happenings, impact } = figures;
  const mismatch = (at: string | null, label: string): Entry | null =>
    at === null
      ? null
      : {
          ts: Date.parse(at),
          label,
          tone: "warning",
          text: "A turn ran with a window other than the one declared",
          href: linkTo("/windows", figures, figures.span),
        };
  const sorts = Map.groupBy(happenings, ({ kind }) => kind === "began" || kind === "ended");
  const shown = [...[...sorts.values()].map((alike) => alike.map(happeningEntry)), rollouts.map(rolloutEntry)].flatMap(
    ends,
  );
  const entries = present<Entry>([
    ...shown,
    ...failureEntries(figures),
    first && turnEntry(figures, first, "First broken turn"),
    mismatch(windows.first_mismatch, "First mismatch"),
    incident.fixed_at !== null && {
      ts: Date.parse(incident.fixed_at),
      label: "Fixed",
      tone: "good",
      text: "The fix took effect",
    },
    last && impact.turns > 1 && turnEntry(figures, last, "Last broken turn"),
    windows.mismatched.part > 1 && mismatch(windows.last_mismatch, "Last mismatch"),
    ...incident.notes.map(
      ({ id, at, by, text }): Entry => ({
        ts: Date.parse(at),
        label: "Note",
        tone: "info",
        text,
        detail: `by ${by}`,
        noteId: id,
      }),
    ),
  ]);
  const moments = entries
    .sort((a, b) => a.ts - b.ts)
    .map(({ ts, ...entry }) => ({ time: fullTime(ts, incident.tz), ...entry }));
  const response = responseText(figures);
  const omitted = rollouts.length + happenings.length - shown.length;
  const blocks = present<Block>([
    response && { type: "paragraph", text: response },
    moments.length > 0
      ? { type: "timeline", moments }
      : { type: "paragraph", text: "No broken turn, startup, marker, alert or note falls in this range." },
    omitted > 0 && {
      type: "paragraph",
      style: "aside",
      text: `The middle of the range has ${counted(omitted, "more startup, marker, episode or alert", "more startups, markers, episodes or alerts")}.`,
    },
  ]);
  return { id: "timeline", heading: `Timeline (${incident.tz})`, blocks };
}
