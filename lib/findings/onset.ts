import type { PlacedMarker } from "@/lib/queries/findings/placed-markers";
import type { Release } from "@/lib/queries/findings/series";
import { DEFAULT_SERVICE } from "@/lib/records/types";
import { DAY, HOUR, iso } from "@/lib/time/units";
import type { Detection, Where } from "./detection";
import type { Activity } from "./facts";
import { groupsOf } from "./rates";
import type { Onset } from "./types";

const JUST_BEFORE = 2 * HOUR;

/** The service's releases, in order of their first turn on any route. */
function listReleases({ env }: Where, activities: readonly Activity[]): Release[] {
  const releases = activities
    .filter(({ place }) => env === undefined || place.env === env)
    .flatMap((activity) => activity.releases)
    .filter((release) => release.version !== "")
    .sort((a, b) => a.first_ts - b.first_ts);
  return groupsOf(releases, (release) => release.version).map(([earliest]) => earliest);
}

function bearsOn(marker: PlacedMarker, where: Where): boolean {
  const fits = (name: "env" | "route"): boolean => !marker[name] || (where[name] ?? marker[name]) === marker[name];
  return [where.service, DEFAULT_SERVICE].includes(marker.service) && fits("env") && fits("route");
}

/** When an episode began, and what changed just before. `activities` are its service's, and `markers` newest first. */
export function findOnset(
  detection: Detection,
  turns: number,
  activities: readonly Activity[],
  markers: readonly PlacedMarker[],
): Onset {
  const { began, where } = detection;
  if (began === null) return { at: null, version: null, marker: null };
  // The rarer a fault, the longer after its cause it first shows.
  const leadTime = Math.min(
    DAY,
    Math.max(JUST_BEFORE, (3 * (detection.lastSeen - detection.firstSeen)) / Math.max(1, turns)),
  );
  const justBefore = (time: number): boolean =>
    time <= Math.max(began, detection.beganBy ?? 0) && time >= began - leadTime;

  const releases = listReleases(where, activities);
  const index = releases.findLastIndex((release) => justBefore(release.first_ts));
  const [previous, release] = [releases[index - 1], releases[index]];
  const marker = markers.find((candidate) => justBefore(candidate.ts) && bearsOn(candidate, where));
  return {
    at: iso(Math.max(began, (previous && release?.first_ts) || 0, marker?.ts ?? 0)),
    // The first release ever seen is not a change.
    version:
      release && previous
        ? { name: release.version, previous: previous.version, first_seen: iso(release.first_ts) }
        : null,
    marker: marker ? { title: marker.title, ts: iso(marker.ts) } : null,
  };
}
