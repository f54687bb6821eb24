import type { Filters } from "@/lib/records/dimensions";
import { counted, dollars, listed } from "@/lib/text/figures";
import { duration, shortTime } from "@/lib/text/times";
import type { ChannelFilter } from "./channels";
import { DAMAGE_KIND, type Ending, type Notice, TEST_KIND, type ToldProblem } from "./notice";

// With these, a message in any script fits the 20 KB that Feishu takes, which is the least of all.
const MOST_PLACES = 5;
const MOST_RELATED = 4;
const LONGEST_PLACE = 200;
const LONGEST_RELATED = 400;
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

/** At most `most` UTF-16 units, never ending inside a character or on the start of a mention. */
export function clipped(text: string, most: number): string {
  return text.length <= most ? text : `${text.slice(0, most - 1).replace(/[@\ud800-\udbff]$/, "")}…`;
}

export const PLACE_FIELDS = ["env", "service", "route", "provider", "model", "session"] as const;

/** The fields of a place that have a value. */
export function namesOf(place: Filters): Partial<Record<(typeof PLACE_FIELDS)[number], string>> {
  return Object.fromEntries(PLACE_FIELDS.map((field) => [field, place[field]?.join(", ")]).filter(([, name]) => name));
}

type Told = Pick<Notice, "event" | "severity"> & { reason?: Notice["reason"] | null };

export function describeEvent({ event, reason, severity }: Told): string {
  if (event === "resolved") return (reason ?? "recovered") === "recovered" ? "Resolved" : "No longer found";
  if (event === "worsened") return reason === "spread" ? "Spreading" : `Now ${severity}`;
  return severity === "critical" ? "Critical" : "Warning";
}

export function statusOf(notice: Told & Pick<Notice, "finding">): string {
  if (notice.finding.kind !== TEST_KIND) return describeEvent(notice);
  return notice.event === "test" ? "Test" : "Test ended";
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
  /** What to do or, once it is over, why and when. */
  advice: string;
  /** Its impact and onset. */
  figures: string;
  /** A line for each of the worst places. */
  places: string[];
  /** Its findings of other kinds. */
  related: string[];
}

const CHANGES: Record<Exclude<Ending, "recovered">, string> = {
  thresholds: "a threshold was changed",
  budgets: "a budget was changed or removed",
  prices: "a price was changed",
  rules: "Turnlog was upgraded",
  records: "the records behind it changed",
};

function describeEnding({ reason, at, opened }: Notice): string {
  const since = `${duration(Date.parse(at) - Date.parse(opened.at))} after the alert`;
  if (opened.kind === DAMAGE_KIND) return `The damaged files were moved away, ${since}. That brings back no record.`;
  const change = Object.entries(CHANGES).find(([name]) => name === reason)?.[1];
  if (change) return `This is no longer found since ${change}, ${since}. It was not seen to recover.`;
  return opened.kind === "budget"
    ? `The period has ended or the forecast is back within the budget, ${since}.`
    : `The latest traffic no longer shows this, ${since}.`;
}

const describeName = (name: string): string => clipped(inert(name), LONGEST_NAME);

function describeFigures({ impact, onset }: ToldProblem): string {
  const { turns, users, cost_usd, cost_is, at_least, unpriced_turns, partial_turns } = impact;
  const isShort = !at_least && unpriced_turns + partial_turns > 0;
  const harm = [
    turns > 0 && counted(turns, "turn"),
    users && counted(users, "user"),
    cost_usd && `${isShort ? "at least " : ""}${dollars(cost_usd)} ${cost_is}`,
  ].filter((part) => typeof part === "string");
  const change = onset.version
    ? `version ${describeName(onset.version.name)}`
    : onset.marker && `“${describeName(onset.marker.title)}”`;
  return [
    harm.length > 0 && `Impact: ${at_least ? "at least " : ""}${listed(harm)}.`,
    onset.at && `Began ${shortTime(onset.at, "UTC")} UTC${change ? `, after ${change}` : ""}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function describePlace(place: Filters): string {
  return Object.entries(namesOf(place))
    .map(([field, name]) => `${field} ${describeName(name)}`)
    .join(" · ");
}

function describePlaces({ problem, finding, reason }: Notice): string[] {
  if (!problem || problem.total_places <= 1) return [describePlace(finding.place)].filter(Boolean);
  const lines = problem.places.slice(0, MOST_PLACES).map(({ place, turns, state }) => {
    const facts = [turns > 0 && counted(turns, "turn"), state !== "open" && state].filter(Boolean).join(", ");
    return `${clipped(describePlace(place), LONGEST_PLACE)}${facts && `: ${facts}`}`;
  });
  const more = problem.total_places - lines.length;
  return [
    ...(reason === "spread" ? [`Now in ${clipped(describePlace(finding.place), LONGEST_PLACE)}`] : []),
    ...lines,
    ...(more > 0 ? [`and ${counted(more, "more place")}`] : []),
  ];
}

/** The places stand for the findings of the same kind. */
function describeRelated({ finding, related }: Notice): string[] {
  const firsts = related.filter(
    ({ kind }, index) => kind !== finding.kind && related.findIndex((other) => other.kind === kind) === index,
  );
  const shown = firsts.slice(0, MOST_RELATED).map(({ title }) => clipped(inert(title), LONGEST_RELATED));
  const more = firsts.length - shown.length;
  return more > 0 ? [...shown, `and ${counted(more, "more kind")} of finding`] : shown;
}

export function messageOf(notice: Notice): Message {
  const { event, finding, problem } = notice;
  const sentence = (text: string): string => clipped(inert(text), LONGEST_SENTENCE);
  const isOver = event === "resolved" && finding.kind !== TEST_KIND;
  return {
    status: statusOf(notice),
    verdict: sentence(problem?.title ?? finding.title),
    advice: isOver ? describeEnding(notice) : sentence(finding.advice),
    figures: problem ? describeFigures(problem) : "",
    places: describePlaces(notice),
    related: describeRelated(notice),
  };
}

/** All that follows the advice, a line each. */
export function listDetails({ figures, places, related }: Message): string[] {
  return [figures, ...places, ...related.map((title) => `Also: ${title}`)].filter(Boolean);
}
