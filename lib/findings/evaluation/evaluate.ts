import { messageOf } from "@/lib/failure";
import type { Dataset, Selection } from "@/lib/queries/dataset";
import type { Place } from "@/lib/queries/findings/series";
import { hull } from "@/lib/queries/findings/spans";
import { timelineOf } from "@/lib/queries/findings/timeline";
import type { Span } from "@/lib/time/units";
import { type Episode, findingIdFor } from "../episodes/episode";
import { activities, type Facts, type Given, gatherFacts, type Remarks } from "../facts";
import { DETECTORS, type DetectorName } from "./detectors";
import { isNews, type Told } from "./news";
import { type Detected, toEpisodes } from "./to-episodes";

/** How one detector fared. */
export interface DetectorRun {
  detector: DetectorName;
  /** With the reads that it shares with others. */
  milliseconds: number;
  error: string | null;
  /** Where it dropped candidates. An episode that is missing there may well go on. */
  unread?: (Span & { place: Place })[];
  endings?: Remarks["endings"];
}

export interface Evaluation {
  episodes: Episode[];
  runs: DetectorRun[];
}

async function placeUnread(facts: Facts, { unread }: Remarks): Promise<DetectorRun["unread"]> {
  if (unread.length === 0) return [];
  const byPlace = Map.groupBy(unread, ({ place }) => place);
  return (await facts.read(activities)).flatMap(({ key, place }) => {
    const spans = byPlace.get(key);
    return spans ? { ...hull(spans), place } : [];
  });
}

async function runDetector(facts: Facts, detector: DetectorName): Promise<{ run: DetectorRun; found: Detected[] }> {
  const start = performance.now();
  const run = (error: string | null): DetectorRun => ({ detector, milliseconds: performance.now() - start, error });
  try {
    const remarks: Remarks = { unread: [], endings: [] };
    const found = await DETECTORS[detector]({ ...facts, remarks });
    const unread = await placeUnread(facts, remarks);
    return {
      run: { ...run(null), unread, endings: remarks.endings },
      found: found.map((each) => ({ ...each, detector })),
    };
  } catch (error) {
    return { run: run(messageOf(error)), found: [] };
  }
}

/** Runs detectors over one range. Each fails alone. With `told`, only news is kept. */
export async function evaluate(
  data: Dataset,
  selection: Selection,
  given: Given,
  detectors: readonly DetectorName[],
  told?: Told,
): Promise<Evaluation> {
  const timeline = await timelineOf(data, selection, given.now);
  if (!timeline) return { episodes: [], runs: [] };
  const facts = gatherFacts({ ...given, data, selection, timeline });
  const results = await Promise.all(detectors.map((detector) => runDetector(facts, detector)));
  const found = results
    .flatMap((result) => result.found)
    .filter((each) => !told || isNews(told, { ...each, findingId: findingIdFor(each) }));
  return { episodes: await toEpisodes(facts, found), runs: results.map(({ run }) => run) };
}
