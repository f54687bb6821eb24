import type { Episode } from "@/lib/findings/episodes/episode";
import { LIVE_FOR } from "@/lib/findings/finding";
import type { Finding, Problem, ProblemPlace } from "@/lib/findings/types";

export function isAlarming({ severity }: Pick<Episode, "severity">): boolean {
  return severity !== "info";
}

/** Only such an episode can raise an alert. */
export function isLive(episode: Episode, now: number): boolean {
  return isAlarming(episode) && episode.resolvedAt === null && episode.lastSeen >= now - LIVE_FOR;
}

/** The same, of a finding. */
export function isGoingOn(finding: Finding): boolean {
  return isAlarming(finding) && finding.state !== "resolved" && finding.live;
}

/** The worst place in which a finding that fits is going on. */
export function findLivePlace(
  { findings, places }: Problem,
  fits: (finding: Finding) => boolean = () => true,
): ProblemPlace | undefined {
  const ids = new Set(findings.filter((finding) => isGoingOn(finding) && fits(finding)).map(({ id }) => id));
  return places.find((place) => place.findings.some((id) => ids.has(id)));
}
