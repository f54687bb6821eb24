import { NO_END } from "@/lib/time/units";
import type { Episode } from "../episodes/episode";

/** For each finding's id, the time up to which stored episodes tell of it. */
export type Told = ReadonlyMap<string, number>;

export function listTold(episodes: readonly Episode[]): Told {
  const told = new Map<string, number>();
  for (const { findingId, lastSeen, resolvedAt } of episodes) {
    told.set(findingId, Math.max(told.get(findingId) ?? 0, resolvedAt === null ? NO_END : lastSeen));
  }
  return told;
}

/** It goes on, and no stored episode tells of it. */
export function isNews(
  told: Told,
  { findingId, firstSeen, resolvedAt }: Pick<Episode, "findingId" | "firstSeen" | "resolvedAt">,
): boolean {
  return resolvedAt === null && firstSeen > (told.get(findingId) ?? 0);
}
