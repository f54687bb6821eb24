import { findInCatalogue } from "@/lib/pricing/catalogue";
import { bucketAt } from "@/lib/queries/findings/timeline";
import { isCommonFallback } from "@/lib/queries/windows/concerns";
import { mismatches } from "@/lib/records/declarations";
import { modelKey } from "@/lib/records/model-name";
import { count } from "@/lib/text/figures";
import { DAY } from "@/lib/time/units";
import { type Detection, nameOf, roughTimingOf } from "../detection";
import { findingIdFor } from "../episodes/episode";
import { barsEvidence } from "../evidence";
import { type Activity, activities, type Facts, trafficOf } from "../facts";
import { anyRule, type History, traceHistory } from "../history";
import { added, groupsOf } from "../rates";
import { namePlace, type PlacedRow, windowRows } from "../readings";
import { thresholdsFor } from "../thresholds";

/** A low window costs nothing until contexts reach this share of it. */
const IN_THE_WAY = 0.5;

/** The widest window on which a service runs a model in one env, and a place that uses it. */
interface Widest {
  window: number;
  activity?: Activity;
}

/** A place with nothing declared. */
interface Undeclared {
  row: PlacedRow;
  activity: Activity;
  /** Its route with its model however spelled, itself included. */
  spellings: readonly Activity[];
  /** By bucket. */
  widest: readonly Widest[];
}

function findWidest({ timeline }: Facts, kin: readonly Activity[]): Widest[] {
  const widest: Widest[] = timeline.starts.map(() => ({ window: 0 }));
  for (const activity of kin) {
    for (const [bucket, window] of activity.series.widest.entries()) {
      if (window > (widest[bucket]?.window ?? 0)) widest[bucket] = { window, activity };
    }
  }
  return widest;
}

function findListedWindow({ provider, place }: PlacedRow): number | undefined {
  return findInCatalogue({ provider: provider ?? "", model: place.model })?.contextWindow;
}

/** It is a common default, and far below the model's real window. */
function isBelowCatalogue({ thresholds }: Facts, row: PlacedRow, window: number): boolean {
  const { fallback_share } = thresholdsFor(thresholds, row.service);
  return isCommonFallback(window) && window <= fallback_share * (findListedWindow(row) ?? 0);
}

/** Readings of the context are not turns, but they show the window as well. */
function countWithWindow({ series: { widest, turns } }: Activity): number[] {
  return widest.map((window, bucket) => (window ? Math.max(1, turns[bucket] ?? 0) : 0));
}

/** One episode on a window, if another that was used since the day before it, or the catalogue, makes it suspect. */
function judgeEpisode(
  facts: Facts,
  { row, activity, widest }: Undeclared,
  narrow: number,
  history: History,
  bad: number[],
): Detection[] {
  const { timeline } = facts;
  const { place, series } = activity;
  const timing = roughTimingOf(timeline, history, series, bad);
  const [first, last] = [
    bucketAt(timeline, timing.firstSeen - DAY),
    bucketAt(timeline, history.resolvedAt ?? timeline.to),
  ];
  const rival = widest.slice(first, last + 1).reduce((a, b) => (b.window > a.window ? b : a), { window: 0 });
  const wider = rival.window > narrow && mismatches(narrow, rival.window) ? rival.activity : undefined;
  if (!wider && !isBelowCatalogue(facts, row, narrow)) return [];
  const listed = findListedWindow(row);

  // A window that was raised once and for all is no fault.
  const windows = series.narrowest.slice(history.first).filter(Boolean);
  const isCurrent =
    history.resolvedAt === null &&
    (windows.at(-1) === narrow || windows.lastIndexOf(narrow) > windows.findIndex((window) => window > narrow));
  const isHarmful = wider !== undefined || (row.peak_context ?? 0) >= IN_THE_WAY * narrow;
  const elsewhere = wider === activity ? "on other turns" : `on ${wider && nameOf(wider.place)}`;
  const runs = `${nameOf(place)} ${history.resolvedAt === null ? "runs" : "ran"} ${place.model || "its model"} on a window of ${count(narrow)} tokens`;
  return [
    {
      ...timing,
      kind: "window_suspect",
      where: place,
      severity: isCurrent && isHarmful ? "warning" : "info",
      title: wider
        ? `${runs}, against ${count(rival.window)} ${elsewhere}.`
        : `${runs}, though the catalogue gives it ${count(listed)}.`,
      advice:
        "A look-up of the window has probably failed and fallen back to a default. Check the provider and model name that it uses, and log a startup record so that Turnlog can tell for certain. Mute this if the limit is deliberate.",
      evidence: barsEvidence("The windows of this model", "tokens", [
        ["In the catalogue", listed],
        [`Used ${elsewhere}`, wider && rival.window],
        ["Used here", narrow, true],
        ["Peak context", history.resolvedAt === null ? row.peak_context : null],
      ]),
      turnCount: { among: "turns", context_window: narrow },
    },
  ];
}

function suspectWindows(facts: Facts, undeclared: Undeclared): Detection[] {
  const { timeline } = facts;
  const { activity, spellings } = undeclared;
  const { narrowest } = activity.series;
  const widest = Math.max(...undeclared.widest.map(({ window }) => window));
  const windows = [...new Set(narrowest.slice(timeline.first))].filter(
    (window) => window && (window < widest || isBelowCatalogue(facts, undeclared.row, window)),
  );
  if (windows.length === 0) return [];
  const rule = anyRule(thresholdsFor(facts.thresholds, activity.place.service));
  // The model may go on under another spelling, which then shows the fix.
  const traffic = { ...trafficOf(spellings), total: added(spellings.map(countWithWindow)) };
  const own = countWithWindow(activity);

  const found: Detection[] = [];
  // Where two windows take turns, the narrower is the finding.
  for (const narrow of windows.sort((a, b) => a - b)) {
    const bad = own.map((turns, bucket) => (narrowest[bucket] === narrow ? turns : 0));
    const episodes = traceHistory({ ...traffic, bad }, rule, timeline.first).flatMap((history) =>
      judgeEpisode(facts, undeclared, narrow, history, bad),
    );
    found.push(
      ...episodes.filter((each) =>
        found.every((other) => other.lastSeen < each.firstSeen || each.lastSeen < other.firstSeen),
      ),
    );
  }
  return found;
}

/** Nothing is declared, but the window in use looks like a fallback. */
export async function windowSuspect(facts: Facts): Promise<Detection[]> {
  const [rows, all] = await Promise.all([facts.read(windowRows), facts.read(activities)]);
  for (const { declared, place, evidence } of rows) {
    if (declared === null || !evidence.startup) continue;
    const findingId = findingIdFor({ kind: "window_suspect", where: place });
    facts.remarks.endings.push({ findingId, at: Date.parse(evidence.startup.ts) });
  }
  const undeclared = new Map(
    rows.filter((row) => row.status === "undeclared").map((row) => [namePlace(row.place), row]),
  );
  return groupsOf(all, ({ place }) => [place.env, place.service, modelKey(place.model)]).flatMap((kin) => {
    if (!kin.some(({ place }) => undeclared.has(namePlace(place)))) return [];
    const widest = findWidest(facts, kin);
    return groupsOf(kin, ({ place }) => place.route).flatMap((spellings) =>
      spellings.flatMap((activity) => {
        const row = undeclared.get(namePlace(activity.place));
        return row ? suspectWindows(facts, { row, activity, spellings, widest }) : [];
      }),
    );
  });
}
