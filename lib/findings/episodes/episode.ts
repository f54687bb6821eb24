import { hash } from "node:crypto";
import type { KeyedPlace } from "@/lib/queries/findings/series";
import type { Span } from "@/lib/time/units";
import type { Detection } from "../detection";
import type { DetectorName } from "../evaluation/detectors";
import { idPrefixOf } from "../kinds";
import type { Impact, Onset } from "../types";

/** One run of a finding, from onset to recovery, as it is stored. It is plain JSON, with times in epoch milliseconds. */
export interface Episode extends Omit<Detection, "title" | "impact" | "spans" | "began" | "beganBy"> {
  findingId: string;
  detector: DetectorName;
  title: string;
  /** The time that its figures cover. It holds `firstSeen` and `lastSeen`. */
  span: Span;
  onset: Onset;
  /** Of the whole episode. */
  impact: Impact;
  /** The places that `where` took in, which a recount for part of it needs. */
  places: KeyedPlace[];
}

/** The same for a kind and place in every release, since mutes and links hold it. */
export function findingIdFor({ kind, variant, where }: Pick<Detection, "kind" | "variant" | "where">): string {
  const { env, service, route, provider, model, session, user } = where;
  const identity = JSON.stringify([
    variant,
    env,
    service,
    route,
    provider,
    model,
    session,
    ...(user === undefined ? [] : [user]),
  ]);
  return `${idPrefixOf(kind)}${hash("sha256", identity).slice(0, 12)}`;
}
