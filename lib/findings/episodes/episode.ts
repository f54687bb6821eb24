import { hash } from "node:crypto";
import type { CauseLimits } from "@/lib/queries/findings/faults";
import type { KeyedPlace } from "@/lib/queries/findings/series";
import type { TurnRule } from "@/lib/queries/findings/turn-sets";
import type { Span } from "@/lib/time/units";
import type { AmongEvents, Detection, TitleParts } from "../detection";
import type { DetectorName } from "../evaluation/detectors";
import { idPrefixOf } from "../kinds";
import type { Impact, Onset } from "../types";

/** The turns of an episode that one look at the records took in. */
export interface Part extends Pick<Detection, "narrowedTo"> {
  turnCount: TurnRule | AmongEvents;
  span: Span;
  /** The places that the episode's `where` took in. */
  places: readonly KeyedPlace[];
  /** The thresholds by which `turnCount` tells causes apart. */
  limits: CauseLimits;
  impact: Impact;
  /** What its turns cost, whatever `impact.cost_usd` stands for. */
  spent: number;
  /** A later look took over its end, so `impact` is of more than `span`. */
  isTrimmed?: boolean;
}

/** One run of a finding, from onset to recovery, as it is stored. It is plain JSON, with times in epoch milliseconds. */
export interface Episode
  extends Part,
    Omit<Detection, "title" | "turnCount" | "impact" | "places" | "spans" | "began" | "beganBy"> {
  findingId: string;
  detector: DetectorName;
  title: string;
  titleParts?: TitleParts;
  /** All its time. It holds `firstSeen` and `lastSeen`. */
  span: Span;
  onset: Onset;
  /** That of most of its turns, or "". */
  provider: string;
  /** The first turn that was read of its service and env. */
  trafficSince: number;
  /** Set if no one look took it in whole. Its own title and impact are then of the time from `latestFrom` on. */
  earlier?: readonly Part[];
  latestFrom?: number;
}

/** Oldest first. */
export function listParts(episode: Episode): Part[] {
  const { earlier = [], latestFrom, span, turnCount, narrowedTo, places, limits, impact, spent } = episode;
  const latest = { from: latestFrom ?? span.from, to: span.to };
  return [...earlier, { span: latest, turnCount, narrowedTo, places, limits, impact, spent }];
}

const onsetTimes = new WeakMap<Onset, number>();

/** Its onset, or its first sign where the onset is not known. */
export function startTime({ onset, firstSeen }: Episode): number {
  const { at } = onset;
  return at === null ? firstSeen : onsetTimes.getOrInsertComputed(onset, () => Date.parse(at));
}

/** The same in every range, and for as long as its first sign is. */
export function nameEpisode({ findingId, firstSeen }: Episode): string {
  return `${findingId}-${firstSeen.toString(36)}`;
}

/** The same for a kind and place in every release, since mutes and links hold it. */
export function findingIdFor({ kind, variant, where }: Pick<Detection, "kind" | "variant" | "where">): string {
  const { env, service, route, provider, model, session } = where;
  const identity = JSON.stringify([variant, env, service, route, provider, model, session]);
  return `${idPrefixOf(kind)}${hash("sha256", identity).slice(0, 12)}`;
}
