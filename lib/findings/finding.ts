import type { Filters } from "@/lib/records/dimensions";
import { iso, MINUTE, NO_END } from "@/lib/time/units";
import type { Action, ActionName } from "./actions";
import { type Detection, filtersOf } from "./detection";
import type { InRange } from "./in-range";
import type { Finding } from "./types";

/** Evidence older than this is history, and alerts nobody. */
export const LIVE_FOR = 15 * MINUTE;

function turnSearchOf({ turnCount, sessions }: Pick<Detection, "turnCount" | "sessions">): Finding["turn_search"] {
  if (turnCount.among === "faults") {
    return {
      only: [turnCount.undelivered ? "undelivered" : turnCount.causes?.includes("overflow") ? [] : "judged"].flat(),
    };
  }
  if (turnCount.among === "turns") {
    const exact = (["context_window", "output_tokens"] as const).filter((field) => turnCount[field] !== undefined);
    const readings: Record<string, string[]> =
      turnCount.context_window === undefined ? {} : { only: ["with_readings"] };
    return { ...readings, ...Object.fromEntries(exact.map((field) => [field, [String(turnCount[field])]])) };
  }
  if (sessions?.length) return { session: sessions };
  return turnCount.search ?? null;
}

export interface Circumstances {
  /** The reader's own. */
  filters: Filters;
  /** Those in force, oldest first. */
  actions: readonly Action[];
  now: number;
}

export function findingOf(inRange: InRange, { filters, actions, now }: Circumstances): Finding {
  const { episodes, latest: episode, spans, impact } = inRange;
  const { findingId: id, onset } = episode;
  const latest = (name: ActionName): Action | undefined =>
    actions.findLast(({ findingId, action }) => findingId === id && action === name);
  const [seen, mute] = [latest("acknowledge"), latest("mute")];
  // An acknowledgement is for one episode: a fault that comes back needs a new look.
  const acknowledged =
    seen && episode.resolvedAt === null && !(episode.reopened && episode.firstSeen > seen.at) ? seen : undefined;
  const place = { ...filters, ...filtersOf(episode.where) };
  return {
    id,
    kind: episode.kind,
    severity: episode.severity,
    state: episode.resolvedAt !== null ? "resolved" : acknowledged ? "acknowledged" : "open",
    scope: { ...place, ...episode.narrowedTo },
    place,
    turn_search: turnSearchOf(episode),
    title: episode.title,
    advice: episode.advice,
    turns: impact.turns,
    first_seen: iso(Math.max(episodes[0]?.firstSeen ?? 0, spans[0]?.from ?? 0)),
    last_seen: iso(Math.min(episode.lastSeen, (spans.at(-1)?.to ?? NO_END) - 1)),
    live: episode.lastSeen >= now - LIVE_FOR,
    resolved_at: episode.resolvedAt === null ? null : iso(episode.resolvedAt),
    reopened: episode.reopened,
    spells: spans.map(({ from, to }) => ({ from: iso(from), to: iso(to) })),
    onset,
    impact,
    evidence: episode.evidence,
    sessions: episode.sessions ?? [],
    acknowledgement: acknowledged ? { by: acknowledged.by, at: iso(acknowledged.at), note: acknowledged.note } : null,
    mute: mute
      ? { by: mute.by, at: iso(mute.at), reason: mute.note ?? "", until: mute.until ? iso(mute.until) : null }
      : null,
  };
}
