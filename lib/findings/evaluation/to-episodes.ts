import { countGroups, NO_TURNS } from "@/lib/queries/findings/impact";
import { placedMarkers } from "@/lib/queries/findings/placed-markers";
import { hull } from "@/lib/queries/findings/spans";
import { modelsIn } from "@/lib/queries/rate-rows";
import type { Span } from "@/lib/time/units";
import { type Detection, filtersOf, type Where } from "../detection";
import { type Episode, findingIdFor, type Part } from "../episodes/episode";
import { type Activity, activities, activitiesAt, byService, type Facts } from "../facts";
import { countTogether, filterPlaces, toImpact } from "../impacts";
import { findOnset } from "../onset";
import { thresholdsFor } from "../thresholds";
import { fillTitle } from "../titles";
import type { DetectorName } from "./detectors";

/** A raw read of more rows than this for one count would hold up every finding. */
const MOST_RAW_ROWS = 1_000_000;

export type Detected = Detection & { detector: DetectorName };

/** Only what a count needs is stored of each listed turn. */
function toStoredRule({ turnCount }: Detection): Part["turnCount"] {
  if (turnCount.among !== "listed") return turnCount;
  const turns = turnCount.turns.map(({ place, ts, id, user, dollars, partial }) => ({
    place,
    ts,
    id,
    user,
    dollars,
    partial,
  }));
  return { among: "listed", turns };
}

/** Its stretches, widened to hold all that it lists. */
function spanDetection({ spans }: Detection, rule: Part["turnCount"]): Span {
  const listed = rule.among === "listed" ? rule.turns.map(({ ts }) => ts) : [];
  const times = rule.among === "events" ? rule.times.map(([time]) => time) : listed;
  return hull([...spans, ...times.map((time) => ({ from: time, to: time + 1 }))]);
}

function findFirstTurn(inService: readonly Activity[], { env }: Where): number {
  const firsts = activitiesAt(inService, { env }).flatMap(({ releases }) => releases[0]?.first_ts ?? []);
  return firsts.reduce((a, b) => Math.min(a, b), firsts[0] ?? 0);
}

/** Adds what every episode has, whichever detector found it: its id, onset and impact. */
export async function toEpisodes(facts: Facts, found: readonly Detected[]): Promise<Episode[]> {
  if (found.length === 0) return [];
  const { data, timeline, thresholds } = facts;
  const [markers, all] = await Promise.all([placedMarkers(data, timeline), facts.read(activities)]);
  const inService = byService(all);
  const placed = found.map((each) => {
    const filters = { ...filtersOf(each.where), ...each.narrowedTo };
    const places =
      each.places ?? filterPlaces(inService(each.where.service), filters).map(({ key, place }) => ({ key, place }));
    const { short_cut_share, overflow_share } = thresholdsFor(thresholds, each.where.service);
    const limits = { general: { short_cut_share, overflow_share }, services: {} };
    const turnCount = toStoredRule(each);
    return { ...each, places, limits, turnCount, span: spanDetection(each, turnCount) };
  });
  const counts = await countTogether(
    placed.map((each) => [each]),
    (groups) => countGroups(data, timeline.filters, groups, MOST_RAW_ROWS),
  );
  const servedBy = Map.groupBy(modelsIn(data, timeline), ({ model }) => model);

  return placed.map((each, index) => {
    const { spans: _spans, began: _began, beganBy: _beganBy, title, ...rest } = each;
    const count = counts[index] ?? NO_TURNS;
    const turns = count.onlyLatest ? Math.max(count.turns, each.impact?.turns ?? 0) : count.turns;
    const at_least = Boolean(count.onlyLatest || each.impact?.at_least);
    const impact = { ...toImpact(count), ...each.impact, turns, at_least };
    // Listed turns and events name no provider, but their model may have only one.
    const [only, another] = servedBy.get(each.where.model ?? "") ?? [];
    return {
      ...rest,
      findingId: findingIdFor(each),
      title: fillTitle(title, impact),
      ...(typeof title === "object" && { titleParts: title }),
      // A budget runs out by degrees, so what changed just before is not why.
      onset:
        each.kind === "budget"
          ? findOnset(each, impact.turns, [], [])
          : findOnset(each, impact.turns, inService(each.where.service), markers),
      provider: each.where.provider ?? (count.provider || (only && !another ? only.provider : "")),
      trafficSince: findFirstTurn(inService(each.where.service), each.where),
      impact,
      spent: count.dollars,
    };
  });
}
