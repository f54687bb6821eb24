// The naive-* files work every figure out one turn at a time, and share no code with lib/.

import { markActions } from "./naive-actions";

const REASONS = {
  stop: "natural",
  end_turn: "natural",
  stop_sequence: "deliberate",
  pause_turn: "deliberate",
  length: "cut",
  MAX_TOKENS: "cut",
  tool_calls: "tool",
  content_filter: "filter",
  error: "error",
  cancelled: "cancel",
};

export const KNOWN_REASONS = Object.keys(REASONS);

function outcomeOf(turn) {
  const reason = REASONS[turn.stop_reason];
  const atCap = [0, 1].includes(turn.output_tokens - turn.max_output_tokens);
  const blank = turn.text_length === 0 && !turn.tool_calls && reason !== "tool";
  if (reason === "cancel") return "aborted";
  if (turn.error || reason === "error") return "error";
  if (reason === "filter") return "filtered";
  if (blank && (reason === "cut" || atCap)) return "starved";
  if (reason === "cut") return "truncated";
  if (atCap) return "suspect";
  if (!reason) return "unknown";
  if (reason === "tool" || turn.tool_calls > 0) return "tool_call";
  return blank && reason === "natural" ? "empty" : "complete";
}

function completed(sent) {
  const turn = { ...sent, type: "turn", attempt: sent.attempt ?? 1 };
  if (turn.max_output_tokens <= 1) turn.purpose ??= "probe";
  turn.outcome = outcomeOf(turn);
  turn.judged =
    turn.stop_reason in REASONS &&
    !["aborted", "error"].includes(turn.outcome) &&
    !["probe", "embedding"].includes(turn.purpose);
  turn.cut = turn.judged && ["truncated", "starved"].includes(turn.outcome);
  turn.broken = turn.cut || (turn.judged && turn.outcome === "empty");
  return turn;
}

/** What is left of `sent`, in order of arrival, once resends have replaced their earlier copies. */
export function naiveStore(sent) {
  const kept = new Map();
  for (const record of sent) {
    const key = JSON.stringify([record.type, record.service, record.id, record.ts]);
    if (kept.get(key)?.billing !== "refunded" || record.billing === "refunded") kept.set(key, record);
  }
  const ofType = (type) => [...kept.values()].filter((record) => record.type === type).sort((a, b) => a.ts - b.ts);
  const turns = ofType(undefined).map(completed);
  markActions(turns);
  return { turns, readings: ofType("context"), startups: ofType("startup") };
}

export function fieldOf(turn, name) {
  return (name.startsWith("tag.") ? turn.tags?.[name.slice(4)] : turn[name]) ?? null;
}

export function selected(turns, { from, to, filters }) {
  return turns.filter(
    (turn) =>
      turn.ts >= from &&
      turn.ts < to &&
      Object.entries(filters).every(([name, values]) => values.includes(fieldOf(turn, name) ?? "")),
  );
}

export function groupedBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = JSON.stringify(keyOf(item));
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

export const sum = (items, of) => items.reduce((total, item) => total + (of(item) ?? 0), 0);
export const ratio = (part, whole) => (whole === 0 ? null : part / whole);

export function extremeOf(pick, values) {
  const known = values.filter((value) => value !== undefined && value !== null);
  return known.length === 0 ? null : pick(...known);
}

export const plainModel = (model) =>
  model
    .toLowerCase()
    .replace(/^.*\//, "")
    .replace(/-\d{4}-?\d\d-?\d\d$/, "");
