import type { Filters } from "@/lib/records/dimensions";
import { counted, listed } from "@/lib/text/figures";
import { duration } from "@/lib/text/times";
import type { ChannelFilter } from "./channels";
import { type Notice, TEST_KIND } from "./notice";

const MOST_RELATED = 4;
const LONGEST_SENTENCE = 900;
const LONGEST_NAME = 120;

/** A zero-width space. */
const BREAK = "\u200b";

/** Where a chat app would see an address, a mention or a Markdown link begin. */
const BREAK_POINTS =
  /(?<=@)(?=\S)|(?<=:)(?=\/\/)|(?<=[\p{L}\p{N}][.。])(?=[a-z]{2}|\p{Script=Cyrillic}{2})|(?<=\])(?=\()/giu;

/** One line that looks the same, and in which a chat app finds nothing to link or mention. Tags are the sender's to escape. */
export function inert(text: string): string {
  return text
    .replace(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]+/gu, " ")
    .replace(BREAK_POINTS, BREAK)
    .toWellFormed();
}

/** For receivers that read tags such as `<at>` or `<!channel>` and have no escape for them, or pass text on to one. */
export function withoutTags(text: string): string {
  return text.replaceAll("<", "‹").replaceAll(">", "›");
}

/** At most `most` UTF-16 units, never ending inside a character. */
export function clipped(text: string, most: number): string {
  return text.length <= most ? text : `${text.slice(0, most - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

export const PLACE_FIELDS = ["env", "service", "route", "provider", "model", "session"] as const;

/** The fields of a place that have a value. */
export function namesOf(place: Filters): Partial<Record<(typeof PLACE_FIELDS)[number], string>> {
  return Object.fromEntries(PLACE_FIELDS.map((field) => [field, place[field]?.join(", ")]).filter(([, name]) => name));
}

export function statusOf({ event, severity, finding }: Pick<Notice, "event" | "severity" | "finding">): string {
  if (finding.kind === TEST_KIND) return event === "test" ? "Test" : "Test ended";
  if (event === "resolved") return "Resolved";
  if (event === "worsened") return `Now ${severity}`;
  return severity === "critical" ? "Critical" : "Warning";
}

export function filterInWords({ env, service, severity }: ChannelFilter): string {
  const level = severity === "critical" ? "Critical problems" : "Warnings and worse";
  const services = service.length > 0 ? listed(service) : "any service";
  return `${level} from ${services}${env.length > 0 ? ` in ${listed(env.map((name) => name || "no env"))}` : ""}`;
}

/** A notice in words, for people. Every part is already inert. */
export interface Message {
  status: string;
  verdict: string;
  /** What to do or, once it has resolved, how long it took. */
  advice: string;
  related: string[];
  place: string;
}

export function messageOf(notice: Notice): Message {
  const { event, finding, related, opened, at } = notice;
  const sentence = (text: string): string => clipped(inert(text), LONGEST_SENTENCE);
  const over = event === "resolved" && finding.kind !== TEST_KIND;
  const shown = over ? [] : related.slice(0, MOST_RELATED).map(({ title }) => clipped(inert(title), 400));
  const more = over ? 0 : related.length - shown.length;
  return {
    status: statusOf(notice),
    verdict: sentence(finding.title),
    advice: over
      ? `The latest traffic no longer shows this, ${duration(Date.parse(at) - Date.parse(opened.at))} after the alert.`
      : sentence(finding.advice),
    related: more > 0 ? [...shown, `and ${counted(more, "more finding")}`] : shown,
    place: Object.entries(namesOf(finding.place))
      .map(([field, name]) => `${field} ${clipped(inert(name), LONGEST_NAME)}`)
      .join(" · "),
  };
}
