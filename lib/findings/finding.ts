import { union } from "@/lib/queries/findings/spans";
import { entriesOf, type Filters } from "@/lib/records/dimensions";
import { iso, MINUTE, NO_END } from "@/lib/time/units";
import type { Action } from "./actions";
import { filtersOf } from "./detection";
import { type Episode, nameEpisode, startTime } from "./episodes/episode";
import { writeTurnSearch } from "./finding-turns";
import { type EpisodeInRange, leaveUnsettled } from "./in-range";
import type { Responses } from "./responses";
import { findStanding } from "./standing";
import { writeTitle } from "./titles";
import type { Acknowledgement, Finding, Impact, Mute, ProblemEpisode } from "./types";

/** Evidence older than this is history, and alerts nobody. */
export const LIVE_FOR = 15 * MINUTE;

export interface Circumstances {
  /** The reader's own. */
  filters: Filters;
  responses: Responses;
  now: number;
}

function toAcknowledgement(action: Action | undefined): Acknowledgement | null {
  return action ? { by: action.by, at: iso(action.at), note: action.note } : null;
}

function toMute(action: Action | undefined): Mute | null {
  if (!action) return null;
  return {
    by: action.by,
    at: iso(action.at),
    reason: action.note ?? "",
    until: action.until ? iso(action.until) : null,
  };
}

function describeStanding(
  episode: Episode,
  responses: Responses,
): Pick<Finding, "severity" | "state" | "resolved_at" | "reopened"> {
  const { severity, resolvedAt, reopened } = episode;
  const { state } = findStanding(episode, responses);
  return { severity, state, resolved_at: resolvedAt === null ? null : iso(resolvedAt), reopened };
}

export function describeEpisode(inRange: EpisodeInRange, responses: Responses): ProblemEpisode {
  const { episode, impact } = inRange;
  return {
    id: nameEpisode(episode),
    finding: episode.findingId,
    title: writeTitle(episode, [inRange], impact),
    ...describeStanding(episode, responses),
    began: iso(startTime(episode)),
    last_seen: iso(episode.lastSeen),
    impact,
    acknowledgement: toAcknowledgement(responses.acknowledgement(episode)),
    mute: toMute(responses.muteDuring(episode)),
  };
}

/** The narrowest filters that let through what each of `narrowings` does, among what `allowed` does. */
function narrow(place: Filters, allowed: Filters, narrowings: readonly Filters[]): Filters {
  const shared = entriesOf(narrowings[0] ?? {}).filter(([name]) => narrowings.every((filters) => filters[name]));
  const entries = shared.map(([name]) => {
    const values = [...new Set(narrowings.flatMap((filters) => filters[name] ?? []))];
    return [name, values.filter((value) => allowed[name]?.includes(value) ?? true)];
  });
  return { ...place, ...Object.fromEntries(entries) };
}

/** `inRange` are one finding's episodes, oldest first. The latest gives it its words, onset and state. */
export function describeFinding(
  inRange: readonly [EpisodeInRange, ...EpisodeInRange[]],
  impact: Impact,
  { filters, responses, now }: Circumstances,
): Finding {
  const { episode } = inRange.at(-1) ?? inRange[0];
  const clips = inRange.flatMap((each) => each.clips);
  const spans = union(clips.map(({ span }) => span));
  const place = { ...filters, ...filtersOf(episode.where) };
  const isListable = clips.every(({ turnCount }) => turnCount.among !== "events");
  return {
    id: episode.findingId,
    episode: nameEpisode(episode),
    kind: episode.kind,
    ...describeStanding(episode, responses),
    scope: narrow(
      place,
      leaveUnsettled(episode, filters),
      clips.map(({ narrowedTo }) => narrowedTo ?? {}),
    ),
    place,
    turn_search: isListable ? writeTurnSearch(episode.findingId, filters) : null,
    title: writeTitle(episode, inRange, impact),
    advice: episode.advice,
    turns: impact.turns,
    first_seen: iso(Math.max(inRange[0].episode.firstSeen, spans[0]?.from ?? 0)),
    last_seen: iso(Math.min(episode.lastSeen, (spans.at(-1)?.to ?? NO_END) - 1)),
    live: episode.lastSeen >= now - LIVE_FOR,
    spells: spans.map(({ from, to }) => ({ from: iso(from), to: iso(to) })),
    onset: episode.onset,
    impact,
    evidence: episode.evidence,
    sessions: episode.sessions ?? [],
    acknowledgement: toAcknowledgement(episode.resolvedAt === null ? responses.acknowledgement(episode) : undefined),
    mute: toMute(responses.mute(episode)),
  };
}
