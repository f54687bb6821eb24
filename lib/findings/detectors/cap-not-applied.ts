import type { Fault } from "@/lib/queries/findings/faults";
import { siblingSendingCap } from "@/lib/queries/windows/concerns";
import { declarationsOf } from "@/lib/queries/windows/declared";
import type { WindowRow } from "@/lib/queries/windows/row";
import { CUT_OUTCOMES } from "@/lib/records/outcome";
import { CAP_ROUNDING } from "@/lib/store/rollups/symptoms";
import { count } from "@/lib/text/figures";
import { constantTotal, cutsOf } from "../cut-causes";
import { type Detection, nameOf, roughTimingOf } from "../detection";
import { barsEvidence } from "../evidence";
import { type Activity, activities, byService, type Facts, samePlace } from "../facts";
import { ruleOf, sumIn, traceHistory } from "../history";
import { commonest } from "../rates";
import { type PlacedRow, windowRows } from "../readings";
import { recurrence } from "../recurrence";

/** A route sends no cap if this share of its turns has none, and has recovered once the share is below the second. */
const UNCAPPED = { mostly: 0.5, rarely: 0.1 };

interface Route {
  activity: Activity;
  /** Its row, if a cap is declared for it. */
  row: PlacedRow | undefined;
  /** Another route of the service, which sends the declared cap. */
  sibling: WindowRow | undefined;
}

/** The cuts well below the cap that was sent or, at their time, declared. Each comes with that cap. */
async function shortCuts({ data, timeline, thresholds }: Facts, { activity, row }: Route): Promise<Map<Fault, number>> {
  const isShort = (cut: Fault, cap: number): boolean =>
    cut.output < thresholds.short_cut_share * cap && cut.output + CAP_ROUNDING < cap;
  const cuts = cutsOf(activity).filter(({ cause }) => cause === "short" || cause === "cap" || cause === "uncapped");
  const doubtful = cuts.filter((cut) => cut.cause !== "short" && isShort(cut, row?.cap.declared ?? 0));
  const short = new Map(cuts.filter((cut) => cut.cause === "short").map((cut) => [cut, cut.cap]));
  if (doubtful.length === 0) return short;
  const placeOf = ({ instance, version }: Fault) => ({ ...activity.place, instance, version });
  const declarations = await declarationsOf(data, doubtful.map(placeOf), timeline.to);
  for (const cut of doubtful) {
    const declared = declarations.declaring("max_output_tokens", placeOf(cut), cut.last_ts)?.max_output_tokens ?? 0;
    if (isShort(cut, declared)) short.set(cut, declared);
  }
  return short;
}

function fixFor({ activity, sibling }: Route): string {
  const here = activity.place.route || "this route";
  return sibling
    ? `Make ${here} pass max_tokens on as ${sibling.route || "the rest of the service"} does: compare how the two read the config and build the request.`
    : `Find where ${here} builds its request, and pass the configured max_tokens on.`;
}

async function cutShort(facts: Facts, route: Route): Promise<Detection | undefined> {
  const { activity, sibling } = route;
  const caps = await shortCuts(facts, route);
  const faults = [...caps.keys()].sort((a, b) => a.first_ts - b.first_ts);
  const found = recurrence(facts, activity, { faults, limit: facts.thresholds.short_cut_rate }).at(-1);
  if (!found || constantTotal(found.faults)) return undefined;
  const usual = (valueFor: (cut: Fault) => number | undefined): number => commonest(found.latest, valueFor)?.value ?? 0;
  const [output, sent, cap] = [usual((cut) => cut.output), usual((cut) => cut.cap), usual((cut) => caps.get(cut))];
  const cutAt = `${found.rate} of its replies (${found.counts}) were cut at ${count(output)}`;
  const others = sibling ? ` and ${sibling.route || "the rest of the service"} sends that` : "";
  return {
    ...found.timing,
    kind: "cap_not_applied",
    where: activity.place,
    narrowedTo: { outcome: CUT_OUTCOMES },
    severity: found.severity,
    title:
      sent >= cap
        ? `${nameOf(activity.place)} sends a cap of ${count(sent)} tokens, but ${cutAt}.`
        : `${nameOf(activity.place)} sends ${sent ? `a cap of ${count(sent)}` : "no cap"}, though ${count(cap)} tokens are declared${others}: ${cutAt}.`,
    advice:
      sent >= cap
        ? "The cap is lost or lowered after it is logged. Check that the SDK sends it under the name that this model reads (max_tokens or max_completion_tokens), and any limit in the gateway or the model itself."
        : `${sent ? "" : "The provider's default applies. "}${fixFor(route)}`,
    evidence: barsEvidence("The cap, and where replies were cut", "tokens", [
      ["Declared", sent >= cap ? route.row?.cap.declared : cap],
      [`Sent by ${sibling?.route || "other routes"}`, sibling?.cap.highest_sent],
      [`Sent by ${activity.place.route || "this route"}`, sent || null],
      [`Where ${activity.place.route || "it"} is cut`, output, true],
    ]),
    turnCount: { among: "faults", causes: [...new Set(found.faults.map((cut) => cut.cause))] },
  };
}

function sendsNone({ timeline, thresholds }: Facts, route: Route): Detection | undefined {
  const { activity, row, sibling } = route;
  if (!row || !sibling || row.cap.turns_without === 0) return undefined;
  const { uncapped: bad, judged_turns: total } = activity.series;
  const rule = ruleOf(thresholds, UNCAPPED.rarely);
  const history = traceHistory({ ...activity.series, bad, total }, rule, timeline.first).at(-1);
  if (!history || sumIn(history, bad) < UNCAPPED.mostly * sumIn(history, total)) return undefined;

  return {
    ...roughTimingOf(timeline, history, activity.series, bad),
    kind: "cap_not_applied",
    where: activity.place,
    severity: "warning",
    title: `${nameOf(activity.place)} sent no cap on ${count(sumIn(history, bad))} turns, though ${count(row.cap.declared)} tokens are declared and ${sibling.route || "the rest of the service"} sends that.`,
    advice: `The provider's default applies, and may cut long replies. ${fixFor(route)} If the cap is sent, log it as max_output_tokens.`,
    evidence: barsEvidence("The cap, and the longest replies", "tokens", [
      ["Declared", row.cap.declared],
      [`Longest on ${sibling.route || "other routes"}`, sibling.cap.longest_output],
      [`Longest on ${activity.place.route || "this route"}`, row.cap.longest_output, true],
    ]),
    turnCount: { among: "turns", uncapped: true },
  };
}

/** The cap that was declared or sent is not the one that applies. */
export async function capNotApplied(facts: Facts): Promise<Detection[]> {
  const [rows, all] = await Promise.all([facts.read(windowRows), facts.read(activities)]);
  const rowsOf = byService(rows);
  const detections = all.map(async (activity) => {
    const kin = rowsOf(activity.place.service).filter(
      ({ place, cap }) => place.env === activity.place.env && cap.declared !== null,
    );
    const row = kin.find(({ place }) => samePlace(place, activity.place));
    const sibling = row && siblingSendingCap(row, kin);
    const route = { activity, row, sibling };
    const [cut, none] = [await cutShort(facts, route), sendsNone(facts, route)];
    // A lull in cuts does not end the fault while the route still sends no cap.
    return (cut?.resolvedAt && none?.resolvedAt === null ? none : (cut ?? none)) ?? [];
  });
  return (await Promise.all(detections)).flat();
}
