import type { Fault } from "@/lib/queries/findings/faults";
import { hull } from "@/lib/queries/findings/spans";
import { siblingSendingCap } from "@/lib/queries/windows/concerns";
import { declarationsOf } from "@/lib/queries/windows/declared";
import type { WindowRow } from "@/lib/queries/windows/row";
import { CUT_OUTCOMES } from "@/lib/records/outcome";
import { CAP_ROUNDING } from "@/lib/store/rollups/symptoms";
import { overlaps } from "@/lib/store/span-tree";
import { count } from "@/lib/text/figures";
import { constantTotal, cutsOf, describeLength } from "../cut-causes";
import { type Detection, nameOf, roughTimingOf, type Where } from "../detection";
import { barsEvidence } from "../evidence";
import { type Activity, activities, type Facts } from "../facts";
import { ruleOf, sumIn, traceHistory } from "../history";
import { findRateEpisodes, type RateEpisode, withWorstSessions } from "../rate-faults";
import { commonest } from "../rates";
import { namePlace, type PlacedRow, windowRows } from "../readings";
import { type Thresholds, thresholdsFor } from "../thresholds";

/** A route sends no cap if this share of its turns has none, and has recovered once the share is below the second. */
const UNCAPPED = { mostly: 0.5, rarely: 0.1 };

/** A place for which a cap is declared. */
interface Route {
  activity: Activity;
  row: PlacedRow;
  /** Another route of the service, which sends the declared cap. */
  sibling: WindowRow | undefined;
}

/** By place. Only those with a cut or a turn without a cap can be at fault. */
async function readRoutes(facts: Facts): Promise<Map<number, Route>> {
  const [rows, all] = await Promise.all([facts.read(windowRows), facts.read(activities)]);
  const declaring = rows.filter(({ cap }) => cap.declared !== null);
  const byEnv = Map.groupBy(declaring, ({ place }) => JSON.stringify([place.env, place.service]));
  const byPlace = Map.groupBy(declaring, ({ place }) => namePlace(place));
  const routes = all.flatMap((activity): Route[] => {
    const [row] = byPlace.get(namePlace(activity.place)) ?? [];
    if (!row || (cutsOf(activity).length === 0 && !activity.series.uncapped.some(Boolean))) return [];
    const kin = byEnv.get(JSON.stringify([row.place.env, row.place.service])) ?? [];
    return [{ activity, row, sibling: siblingSendingCap(row, kin) }];
  });
  return new Map(routes.map((route) => [route.activity.key, route]));
}

/** An output below this is short of the cap. */
function shortOf(cap: number, { short_cut_share }: Thresholds): number {
  return Math.min(short_cut_share * cap, cap - CAP_ROUNDING);
}

/** The cuts that met the cap sent, or had none, yet fell well below the one declared at their time. Each comes with that. */
async function findBelowDeclared(facts: Facts, routes: Iterable<Route>): Promise<Map<Fault, number>> {
  const doubtful = [...routes].flatMap(({ activity, row }) => {
    const thresholds = thresholdsFor(facts.thresholds, activity.place.service);
    return cutsOf(activity)
      .filter(
        ({ cause, output }) =>
          ["cap", "uncapped"].includes(cause) && output < shortOf(row.cap.declared ?? 0, thresholds),
      )
      .map((cut) => ({ cut, thresholds, place: { ...activity.place, instance: cut.instance, version: cut.version } }));
  });
  const below = new Map<Fault, number>();
  if (doubtful.length === 0) return below;
  const declarations = await declarationsOf(
    facts.data,
    doubtful.map(({ place }) => place),
    facts.timeline.to,
  );
  for (const { cut, thresholds, place } of doubtful) {
    const declared = declarations.declaring("max_output_tokens", place, cut.last_ts)?.max_output_tokens ?? 0;
    if (cut.output < shortOf(declared, thresholds)) below.set(cut, declared);
  }
  return below;
}

function fixFor(where: Where, sibling: WindowRow | undefined): string {
  const here = where.route || (where.route === undefined ? "each route" : "this route");
  return sibling
    ? `Make ${here} pass max_tokens on as ${sibling.route || "the rest of the service"} does: compare how the two read the config and build the request.`
    : `Find where ${here} builds its request, and pass the configured max_tokens on.`;
}

function describeShortCuts(
  found: RateEpisode,
  route: Route | undefined,
  declared: ReadonlyMap<Fault, number>,
): Detection {
  const { where, thresholds } = found;
  const sibling = route?.sibling;
  const capFor = (cut: Fault): number => declared.get(cut) ?? cut.cap;
  const usual = (valueFor: (cut: Fault) => number): number => commonest(found.latest, valueFor)?.value ?? 0;
  const [length, sent, cap] = [describeLength(found.latest), usual((cut) => cut.cap), usual(capFor)];
  const cutAt = `${found.rate} of its replies (${found.counts}) were cut at ${length.text}`;
  const others = sibling ? ` and ${sibling.route || "the rest of the service"} sends that` : "";
  const highest = found.faults.reduce((most, cut) => Math.max(most, capFor(cut)), 0);
  const isBelowDeclared = found.faults.some((cut) => declared.has(cut));
  return {
    ...found.timing,
    kind: "cap_not_applied",
    where,
    narrowedTo: { outcome: CUT_OUTCOMES },
    severity: found.severity,
    title:
      sent >= cap
        ? `${nameOf(where)} sends a cap of ${count(sent)} tokens, but ${cutAt}.`
        : `${nameOf(where)} sends ${sent ? `a cap of ${count(sent)}` : "no cap"}, though ${count(cap)} tokens are declared${others}: ${cutAt}.`,
    advice: found.advising(
      sent >= cap
        ? "The cap is lost or lowered after it is logged. Check that the SDK sends it under the name that this model reads (max_tokens or max_completion_tokens), and any limit in the gateway or the model itself."
        : `${sent ? "" : "The provider's default applies. "}${fixFor(where, sibling)}`,
    ),
    evidence: barsEvidence("The cap, and where replies were cut", "tokens", [
      ["Declared", sent >= cap ? route?.row.cap.declared : cap],
      [`Sent by ${sibling?.route || "other routes"}`, sibling?.cap.highest_sent],
      [`Sent by ${where.route || nameOf(where)}`, sent || null],
      [`Where ${where.route || "it"} is cut`, length.tokens, true],
    ]),
    turnCount: { ...found.turnCount, ...(isBelowDeclared && { output_below: shortOf(highest, thresholds) }) },
  };
}

async function findShortCuts(facts: Facts, routes: ReadonlyMap<number, Route>): Promise<Detection[]> {
  const declared = await findBelowDeclared(facts, routes.values());
  const all = await findRateEpisodes(facts, {
    faults: ({ faults }) => faults.filter((fault) => fault.cause === "short" || declared.has(fault)),
    rule: (thresholds) => ({ limit: thresholds.short_cut_rate }),
  });
  const episodes = await withWorstSessions(
    facts,
    all.filter((found) => !constantTotal(found.faults)),
  );
  return episodes.map((found) => {
    const route = routes.get(commonest(found.latest, (cut) => cut.place)?.value ?? 0);
    return { ...describeShortCuts(found, route, declared), sessions: found.sessions };
  });
}

function findUncapped({ timeline, thresholds }: Facts, { activity, row, sibling }: Route): Detection[] {
  if (!sibling || row.cap.turns_without === 0) return [];
  const { place, series } = activity;
  const { uncapped: bad, judged_turns: total } = series;
  const rule = ruleOf(thresholdsFor(thresholds, place.service), UNCAPPED.rarely);
  return traceHistory({ ...series, bad, total }, rule, timeline.first)
    .filter((history) => sumIn(history, bad) >= UNCAPPED.mostly * sumIn(history, total))
    .map((history) => ({
      ...roughTimingOf(timeline, history, series, bad),
      kind: "cap_not_applied",
      where: place,
      severity: "warning",
      title: `${nameOf(place)} sent no cap on ${count(sumIn(history, bad))} turns, though ${count(row.cap.declared)} tokens are declared and ${sibling.route || "the rest of the service"} sends that.`,
      advice: `The provider's default applies, and may cut long replies. ${fixFor(place, sibling)} If the cap is sent, log it as max_output_tokens.`,
      evidence: barsEvidence("The cap, and the longest replies", "tokens", [
        ["Declared", row.cap.declared],
        [`Longest on ${sibling.route || "other routes"}`, sibling.cap.longest_output],
        [`Longest on ${place.route || "this route"}`, row.cap.longest_output, true],
      ]),
      turnCount: { among: "turns", uncapped: true },
    }));
}

/** The cap that was declared or sent is not the one that applies. */
export async function capNotApplied(facts: Facts): Promise<Detection[]> {
  const routes = await readRoutes(facts);
  const found = new Set(await findShortCuts(facts, routes));
  for (const uncapped of [...routes.values()].flatMap((route) => findUncapped(facts, route))) {
    const span = hull(uncapped.spans);
    const cuts = [...found].filter(({ where, spans }) => where === uncapped.where && overlaps(hull(spans), span));
    // Cuts tell it better, but a lull in them does not end the fault while the route still sends no cap.
    const isLull = uncapped.resolvedAt === null && cuts.every(({ resolvedAt }) => resolvedAt !== null);
    if (cuts.length > 0 && !isLull) continue;
    for (const cut of cuts) found.delete(cut);
    found.add(uncapped);
  }
  return [...found].sort((a, b) => a.firstSeen - b.firstSeen);
}
