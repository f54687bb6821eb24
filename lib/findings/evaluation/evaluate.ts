import { messageOf } from "@/lib/failure";
import type { Dataset, Selection } from "@/lib/queries/dataset";
import { placedMarkers } from "@/lib/queries/findings/placed-markers";
import { hull } from "@/lib/queries/findings/spans";
import { timelineOf } from "@/lib/queries/findings/timeline";
import type { Detection } from "../detection";
import { type Episode, findingIdFor } from "../episodes/episode";
import { activities, activitiesAt, byService, type Facts, type Given, gatherFacts } from "../facts";
import { countImpacts } from "../impacts";
import { onsetOf } from "../onset";
import { DETECTORS, type DetectorName } from "./detectors";

/** How one detector fared. */
export interface DetectorRun {
  detector: DetectorName;
  /** With the reads that it shares with others. */
  milliseconds: number;
  error: string | null;
}

export interface Evaluation {
  episodes: Episode[];
  runs: DetectorRun[];
}

type Detected = Detection & { detector: DetectorName };

async function runDetector(facts: Facts, detector: DetectorName): Promise<{ run: DetectorRun; found: Detected[] }> {
  const start = performance.now();
  const run = (error: string | null): DetectorRun => ({ detector, milliseconds: performance.now() - start, error });
  try {
    const found = await DETECTORS[detector](facts);
    return { run: run(null), found: found.map((each) => ({ ...each, detector })) };
  } catch (error) {
    return { run: run(messageOf(error)), found: [] };
  }
}

/** Adds what every episode has, whichever detector found it: its id, onset and impact. */
async function toEpisodes(facts: Facts, found: readonly Detected[]): Promise<Episode[]> {
  if (found.length === 0) return [];
  const { data, timeline, thresholds } = facts;
  const [markers, all] = await Promise.all([placedMarkers(data, timeline), facts.read(activities)]);
  const inService = byService(all);
  const placed = found.map((each) => {
    const places = activitiesAt(inService(each.where.service), each.where).map(({ key, place }) => ({ key, place }));
    return { ...each, places };
  });
  const impacts = await countImpacts(data, timeline.filters, thresholds, placed);
  return placed.map((each) => {
    const { spans, began: _began, beganBy: _beganBy, title, ...rest } = each;
    const impact = { ...impacts(each), ...each.impact };
    return {
      ...rest,
      findingId: findingIdFor(each),
      title: typeof title === "string" ? title : title(impact),
      span: hull(spans),
      onset: onsetOf(each, impact.turns, inService(each.where.service), markers),
      impact,
    };
  });
}

/** Runs detectors over one range. Each fails alone. */
export async function evaluate(
  data: Dataset,
  selection: Selection,
  given: Given,
  detectors: readonly DetectorName[],
): Promise<Evaluation> {
  const timeline = await timelineOf(data, selection, given.now);
  if (!timeline) return { episodes: [], runs: [] };
  const facts = gatherFacts({ ...given, data, selection, timeline });
  const results = await Promise.all(detectors.map((detector) => runDetector(facts, detector)));
  const found = results.flatMap((result) => result.found);
  return { episodes: await toEpisodes(facts, found), runs: results.map(({ run }) => run) };
}
