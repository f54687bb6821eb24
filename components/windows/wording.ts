import type { Tone } from "@/components/ui/tone";
import { capDropped, isCommonFallback, siblingSendingCap } from "@/lib/queries/windows/concerns";
import type { WindowRow, WindowStatus } from "@/lib/queries/windows/row";
import { SETTINGS } from "@/lib/records/declarations";
import { count, counted, listed } from "@/lib/text/figures";
import { placeName } from "@/lib/text/place";
import { shortTime } from "@/lib/text/times";

export const STATUSES: Record<WindowStatus, { label: string; tone: Tone }> = {
  mismatch: { label: "Mismatch", tone: "warning" },
  resolved: { label: "Resolved", tone: "good" },
  undeclared: { label: "Undeclared", tone: "blind" },
  unobserved: { label: "Unobserved", tone: "blind" },
  match: { label: "Match", tone: "good" },
};

/** Lower is more urgent. A dropped cap or a pending restart outranks a status that is fine. */
export function urgencyOf(row: WindowRow, rows: readonly WindowRow[]): number {
  return [
    row.status === "mismatch",
    capDropped(row, rows),
    row.restart_pending,
    row.mismatched_turns > 0,
    true,
  ].indexOf(true);
}

/** The urgency of a row that has nothing to explain. */
export const CALM = 4;

/** What its place's name leaves out. */
export function describeRow({ model, provider, env, instance }: WindowRow): string {
  return [model, provider, env, instance].filter(Boolean).join(" · ");
}

export function rowKey({ env, service, route, provider, model, instance }: WindowRow): string {
  return JSON.stringify([env, service, route, provider, model, instance]);
}

export function droppedCapWording(row: WindowRow, rows: readonly WindowRow[]): string {
  const { declared, turns_without, cut_turns, longest_output } = row.cap;
  const sibling = siblingSendingCap(row, rows);
  const declaration = `It declared an output cap of ${count(declared)}${sibling ? `, which ${placeName(sibling)} sends` : ""}`;
  const harm =
    cut_turns > 0
      ? `: ${counted(cut_turns, "was", "were")} cut, and no reply passed ${count(longest_output)} tokens`
      : "";
  return `${declaration}, but ${counted(turns_without, "turn")} here sent none${harm}.`;
}

export function pendingWording({ evidence }: WindowRow, tz: string): string {
  const [first] = evidence.pending;
  if (!first) return "";
  const { config, startup } = first;
  const changes = (["model", ...SETTINGS] as const)
    .filter((name) => config[name] !== null && config[name] !== startup[name])
    .map((name) => `${name} ${typeof config[name] === "number" ? count(config[name]) : config[name]}`);
  return `Its config has said ${listed(changes) || "otherwise"} since ${shortTime(config.ts, tz)}, but it last started at ${shortTime(startup.ts, tz)}.`;
}

function resolvedWording({ declared, runtime, last_mismatch, evidence }: WindowRow, tz: string): string {
  const until = last_mismatch && shortTime(last_mismatch, tz);
  const wrong = listed(evidence.mismatched_runtimes.map(count));
  if (evidence.mismatched_runtime === runtime) {
    return `It declared ${count(evidence.mismatched_declared)} but ran with ${wrong} until ${until}, and now declares ${count(declared)}.`;
  }
  return `It ran with ${wrong} until ${until}, and now runs with ${count(runtime)} as declared.`;
}

function mismatchWording({ declared, runtime, peak_context, evidence }: WindowRow): string[] {
  if (declared === null || runtime === null) return [];
  const others = evidence.mismatched_runtimes.filter((window) => window !== runtime);
  const headroom = runtime - (peak_context ?? 0);
  return [
    `It declared ${count(declared)} tokens but runs with ${count(runtime)}.`,
    others.length > 0 ? `It has also run with ${listed(others.map(count))}.` : "",
    isCommonFallback(runtime) ? "That is a well-known fallback, so a look-up of the model has probably failed." : "",
    runtime < declared ? "History will be compacted too early." : "Requests may overflow the real window.",
    peak_context !== null && headroom > 0 ? `The largest context so far leaves ${count(headroom)} of headroom.` : "",
  ];
}

/** What the row's status means, in its own figures. */
export function statusWording(row: WindowRow, tz: string): string {
  const { declared, runtime } = row;
  switch (row.status) {
    case "mismatch":
      return mismatchWording(row).join(" ");
    case "resolved":
      return resolvedWording(row, tz);
    case "undeclared":
      return `It runs with ${count(runtime)} tokens, but declared nothing to compare that with. Send a startup record with context_window.`;
    case "unobserved":
      return "Its turns do not say which window they used. Send context_window on each.";
    case "match":
      return `It runs with ${count(runtime)} tokens, ${runtime === declared ? "as declared" : `within 10% of the declared ${count(declared)}`}.`;
  }
}

/** The cap that the row's turns sent. */
export function capSent({ cap }: WindowRow): string {
  if (cap.turns_with === 0) return cap.turns_without > 0 ? "none" : "unknown";
  const range =
    cap.lowest_sent === cap.highest_sent
      ? count(cap.lowest_sent)
      : `${count(cap.lowest_sent)} to ${count(cap.highest_sent)}`;
  return cap.turns_without > 0 ? `${range}, but none on ${counted(cap.turns_without, "turn")}` : range;
}
