import { CACHE_WRITES, CONTENT, COUNTS, DETAILS, FAILURES, type Gap } from "./gaps";
import type { Sender } from "./sender";

const API_NAMES = { chat: "Chat", responses: "Responses", messages: "Messages" };

/** The docs' word for each set of names. A larger set comes before its parts. */
const GROUPS = { counts: COUNTS, details: DETAILS, "cache writes": CACHE_WRITES, content: CONTENT, errors: FAILURES };

function listNames(names: string[], write: (name: string) => string): string {
  const left = new Set(names);
  const groups = Object.entries(GROUPS).filter(
    ([, members]) => members.every((name) => left.has(name)) && members.every((name) => left.delete(name)),
  );
  return [...groups.map(([word]) => word), ...[...left].map(write)].join(", ");
}

function describeCalls({ apis, streamed, kinds }: Gap): string {
  const parts = [
    apis?.map((api) => API_NAMES[api]).join(", "),
    streamed !== undefined && (streamed ? "streamed" : "not streamed"),
    kinds && listNames(kinds, String),
  ];
  return parts.filter(Boolean).join("; ") || "all";
}

function describeLoss({ lost, unknown, says = {} }: Gap): string {
  const parts = [
    lost && "the whole call",
    unknown && listNames(unknown, (field) => `\`${field}\``),
    ...Object.entries(says).map(([field, value]) => `gives \`${field}\` as \`${value}\``),
  ];
  return parts.filter(Boolean).join("; ");
}

/** A sender that builds on the one above it does not repeat that one's rows. */
function describeGaps(gaps: Gap[], above: Gap[] = []): string[][] {
  if (gaps.length === 0) return [["all", "nothing"]];
  const own = gaps.filter((gap) => !above.includes(gap));
  const rows = own.map((gap) => [describeCalls(gap), describeLoss(gap)]);
  return own.length < gaps.length ? [["all", "as above"], ...rows] : rows;
}

/** What each channel and each of its senders leaves out, in Markdown. */
export function writeTable(senders: Sender[]): string {
  const byChannel = new Map(senders.map(({ channel }) => [channel.title, channel]));
  const subjects = [...byChannel.values()].flatMap((channel) => [
    ...(channel.gaps.length > 0 ? [channel] : []),
    ...senders.filter((sender) => sender.channel.title === channel.title),
  ]);
  const rows = subjects.flatMap(({ title, gaps }, index) =>
    describeGaps(gaps, subjects[index - 1]?.gaps).map((cells, row) => [row === 0 ? title : "", ...cells]),
  );
  return [["Sender", "Calls", "Leaves out"], ["---", "---", "---"], ...rows]
    .map((cells) => `| ${cells.join(" | ")} |\n`.replace("|  |", "| |"))
    .join("");
}
