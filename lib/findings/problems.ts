import type { Dataset, Selection } from "@/lib/queries/dataset";
import { placedMarkers } from "@/lib/queries/findings/placed-markers";
import { timelineOf } from "@/lib/queries/findings/timeline";
import type { Outcome } from "@/lib/records/outcome";
import type { Settings } from "@/lib/settings/settings";
import { actionsInForce } from "./actions";
import { blindSpot } from "./detectors/blind-spot";
import { cacheCollapse } from "./detectors/cache-collapse";
import { capNotApplied } from "./detectors/cap-not-applied";
import { compactionFault } from "./detectors/compaction-fault";
import { emptyReplies } from "./detectors/empty-replies";
import { freeBudget } from "./detectors/free-budget";
import { freeCostRise } from "./detectors/free-cost-rise";
import { futileRetry } from "./detectors/futile-retry";
import { hiddenCap } from "./detectors/hidden-cap";
import { inputClipped } from "./detectors/input-clipped";
import { paidBroken } from "./detectors/paid-broken";
import { reasoningStarvation } from "./detectors/reasoning-starvation";
import { rejections } from "./detectors/rejections";
import { requestBloat } from "./detectors/request-bloat";
import { runawaySession } from "./detectors/runaway-session";
import { silence } from "./detectors/silence";
import { truncation } from "./detectors/truncation";
import { upstreamSmaller } from "./detectors/upstream-smaller";
import { windowMismatch } from "./detectors/window-mismatch";
import { windowSuspect } from "./detectors/window-suspect";
import type { Detector } from "./draft";
import { findingOf } from "./finding";
import { problemsOf } from "./grouping";
import { impactsOf } from "./impacts";
import { onsetOf } from "./onset";
import { byService, scenes, surveyOf } from "./survey";
import { readThresholds } from "./thresholds";
import type { Problem } from "./types";

const DETECTORS: readonly Detector[] = [
  truncation,
  reasoningStarvation,
  emptyReplies,
  paidBroken,
  capNotApplied,
  hiddenCap,
  windowMismatch,
  windowSuspect,
  upstreamSmaller,
  inputClipped,
  compactionFault,
  futileRetry,
  runawaySession,
  requestBloat,
  cacheCollapse,
  freeCostRise,
  freeBudget,
  blindSpot,
  silence,
  rejections,
];

/** Everything wrong with the selected turns, worst first. Pages, the API, alerts and reports all ask here. */
export async function findProblems(
  settings: Settings,
  data: Dataset,
  selection: Selection,
  now: number = Date.now(),
): Promise<Problem[]> {
  // A rate among only the bad turns would always be 100%, so these two choose findings and not turns.
  const { outcome, stop_reason: _reason, ...filters } = selection.filters;
  const timeline = timelineOf(data, { ...selection, filters }, now);
  if (!timeline) return [];
  const [thresholds, actions] = await Promise.all([readThresholds(settings), actionsInForce(settings, now)]);
  const survey = surveyOf({ data, settings, selection: { ...selection, filters }, timeline, thresholds, now });

  const [markers, sites, ...found] = await Promise.all([
    placedMarkers(data, timeline),
    survey.read(scenes),
    ...DETECTORS.map((detect) => detect(survey)),
  ]);
  const drafts = found
    .flat()
    .filter(({ narrowedTo }) => !outcome || narrowedTo?.outcome?.some((name) => outcome.includes(name)));
  const impacts = await impactsOf(survey, drafts);
  const scenesOf = byService(sites);
  return problemsOf(
    [...impacts].map(([draft, impact]) => {
      return {
        finding: findingOf(draft, impact, onsetOf(draft, impact.turns, scenesOf(draft.where.service), markers), {
          filters,
          actions,
          now,
        }),
        outcomes: draft.outcomes ?? (draft.narrowedTo?.outcome as Outcome[] | undefined),
      };
    }),
  );
}
