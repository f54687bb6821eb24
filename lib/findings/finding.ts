import { hash } from "node:crypto";
import type { Filters } from "@/lib/records/dimensions";
import { iso, MINUTE } from "@/lib/time/units";
import type { Action, ActionName } from "./actions";
import { type Draft, filtersOf } from "./draft";
import { idPrefixOf } from "./kinds";
import type { Finding, Impact, Onset } from "./types";

/** Evidence older than this is history, and alerts nobody. */
export const LIVE_FOR = 15 * MINUTE;

function idOf({ kind, variant, where }: Draft): string {
  const { env, service, route, provider, model, session } = where;
  const identity = JSON.stringify([variant, env, service, route, provider, model, session]);
  return `${idPrefixOf(kind)}${hash("sha256", identity).slice(0, 12)}`;
}

function turnSearchOf({ toll, sessions }: Draft): Finding["turn_search"] {
  if (toll.among === "faults") {
    return { only: [toll.undelivered ? "undelivered" : toll.causes?.includes("overflow") ? [] : "judged"].flat() };
  }
  if (toll.among === "turns") {
    const exact = (["context_window", "output_tokens"] as const).filter((field) => toll[field] !== undefined);
    const readings: Record<string, string[]> = toll.context_window === undefined ? {} : { only: ["with_readings"] };
    return { ...readings, ...Object.fromEntries(exact.map((field) => [field, [String(toll[field])]])) };
  }
  if (sessions?.length) return { session: sessions };
  return toll.search ?? null;
}

export interface Circumstances {
  /** The reader's own. */
  filters: Filters;
  /** Those in force, oldest first. */
  actions: readonly Action[];
  now: number;
}

export function findingOf(
  draft: Draft,
  impact: Impact,
  onset: Onset,
  { filters, actions, now }: Circumstances,
): Finding {
  const id = idOf(draft);
  const latest = (name: ActionName): Action | undefined =>
    actions.findLast(({ findingId, action }) => findingId === id && action === name);
  const [seen, mute] = [latest("acknowledge"), latest("mute")];
  // An acknowledgement is for one spell: a fault that comes back needs a new look.
  const acknowledged = seen && !(draft.reopened && (draft.began ?? 0) > seen.at) ? seen : undefined;
  const place = { ...filters, ...filtersOf(draft.where) };
  return {
    id,
    kind: draft.kind,
    severity: draft.severity,
    state: draft.resolvedAt !== null ? "resolved" : acknowledged ? "acknowledged" : "open",
    scope: { ...place, ...draft.narrowedTo },
    place,
    turn_search: turnSearchOf(draft),
    title: typeof draft.title === "string" ? draft.title : draft.title(impact),
    advice: draft.advice,
    turns: impact.turns,
    first_seen: iso(draft.firstSeen),
    last_seen: iso(draft.lastSeen),
    live: draft.lastSeen >= now - LIVE_FOR,
    resolved_at: draft.resolvedAt === null ? null : iso(draft.resolvedAt),
    reopened: draft.reopened,
    spells: draft.spans.map(({ from, to }) => ({ from: iso(from), to: iso(to) })),
    onset,
    impact,
    evidence: draft.evidence,
    sessions: draft.sessions ?? [],
    acknowledgement: acknowledged ? { by: acknowledged.by, at: iso(acknowledged.at), note: acknowledged.note } : null,
    mute: mute
      ? { by: mute.by, at: iso(mute.at), reason: mute.note ?? "", until: mute.until ? iso(mute.until) : null }
      : null,
  };
}
