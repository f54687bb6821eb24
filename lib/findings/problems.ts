import type { Dataset, Selection } from "@/lib/queries/dataset";
import { PLACE_FIELDS } from "@/lib/queries/findings/series";
import { entriesOf } from "@/lib/records/dimensions";
import type { Outcome } from "@/lib/records/outcome";
import type { Settings } from "@/lib/settings/settings";
import { actionsInForce } from "./actions";
import type { Episodes } from "./episodes/episodes";
import { findingOf } from "./finding";
import { problemsOf } from "./grouping";
import { findingsInRange } from "./in-range";
import { readThresholds } from "./thresholds";
import type { Problem } from "./types";

/** Where findings, and what people did about them, are kept. */
export interface FindingStores {
  settings: Settings;
  episodes: Episodes;
}

/**
 * What is known to be wrong with the selected turns, worst first. Pages, the API, alerts and reports all ask here.
 * Whoever needs it to cover the latest records calls `episodes.catchUp` first.
 */
export async function readProblems(
  { settings, episodes }: FindingStores,
  data: Dataset,
  selection: Selection,
  now: number = Date.now(),
): Promise<Problem[]> {
  // A rate among only the bad turns would always be 100%, so these two choose findings and not turns.
  const { outcome, stop_reason: _reason, ...filters } = selection.filters;
  const turns = { ...selection, filters };
  const cutsAcrossPlaces = entriesOf(filters).some(([name]) => !PLACE_FIELDS.some((field) => field === name));
  const [all, thresholds, actions] = await Promise.all([
    cutsAcrossPlaces ? episodes.findAmong(turns, now) : episodes.read().then((stored) => stored.episodes),
    readThresholds(settings),
    actionsInForce(settings, now),
  ]);
  const wanted = all.filter(
    ({ narrowedTo }) => !outcome || narrowedTo?.outcome?.some((name) => outcome.includes(name)),
  );
  const found = await findingsInRange(data, wanted, turns, thresholds, cutsAcrossPlaces);
  return problemsOf(
    found.map((inRange) => ({
      finding: findingOf(inRange, { filters, actions, now }),
      outcomes: inRange.latest.outcomes ?? (inRange.latest.narrowedTo?.outcome as Outcome[] | undefined),
    })),
  );
}
