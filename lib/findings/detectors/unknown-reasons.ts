import { spanOfBuckets } from "@/lib/queries/findings/timeline";
import { readUnknownReasons, type UnknownReason } from "@/lib/queries/findings/unknown-reasons";
import { count, listed, percent } from "@/lib/text/figures";
import { type Detection, roughTimingOf } from "../detection";
import { seriesEvidence } from "../evidence";
import { activities, byService, type Facts, type Service, servicesOf, trafficOf } from "../facts";
import { type FaultSeries, type History, ruleOf, sumIn, traceHistory } from "../history";
import { added, groupsOf, sum, sumOf } from "../rates";
import { type Thresholds, thresholdsFor } from "../thresholds";

const MOST_REASONS_NAMED = 3;

interface Unjudged {
  service: Service;
  counts: FaultSeries;
  history: History;
}

/** A source that never gave reasons is a gap to fill. One that gave them and stopped has broken. */
function hasStopped({ service, history }: Unjudged, thresholds: Thresholds): boolean {
  return service.members.some(({ series }) => {
    const share = (first: number, last: number): number =>
      sum(series.judged_turns, first, last) / sum(series.rated, first, last);
    const known = sum(series.rated, 0, history.first - 1) >= thresholds.least_turns;
    return known && share(0, history.first - 1) - share(history.first, history.last) >= thresholds.blind_share;
  });
}

/** Asks for the field only where most of the turns lack it. */
function advise(reasons: readonly UnknownReason[], stopped: boolean): string {
  const sent = groupsOf(
    reasons.filter((each) => each.stop_reason),
    (each) => each.stop_reason,
  )
    .map((alike) => ({ name: alike[0].stop_reason, turns: sumOf(alike, ({ turns }) => turns) }))
    .sort((a, b) => b.turns - a.turns || (a.name < b.name ? -1 : 1));
  if (2 * sumOf(sent, ({ turns }) => turns) > sumOf(reasons, ({ turns }) => turns)) {
    const names = sent.slice(0, MOST_REASONS_NAMED).map(({ name }) => `“${name}”`);
    return `They give ${listed(names)}. Send the provider's own word in its place, such as stop or length.`;
  }
  return stopped
    ? "It used to send them. Either streams are being dropped before their last event, or the logger has changed. Check stop_reason on one of these turns."
    : "Log the provider's finish reason as stop_reason. In a stream it comes with the last event.";
}

function describe(facts: Facts, found: Unjudged, inService: readonly UnknownReason[]): Detection[] {
  const { timeline } = facts;
  const { service, counts, history } = found;
  const { where } = service;
  const { from, to } = spanOfBuckets(timeline, history.first, history.last);
  const reasons = inService.filter(({ env, bucket }) => env === where.env && bucket >= from && bucket < to);
  const [turns, of] = [sumOf(reasons, (each) => each.turns), sumIn(history, counts.total)];
  if (turns === 0) return [];
  const stopped = hasStopped(found, thresholdsFor(facts.thresholds, where.service));
  return [
    {
      ...roughTimingOf(timeline, history, counts, counts.bad),
      kind: "blind_spot",
      variant: "stop reason",
      where,
      narrowedTo: { outcome: ["unknown"] },
      outcomes: [],
      severity: stopped ? "warning" : "info",
      title: `${percent(turns / of)} of turns on ${where.service} (${count(turns)} of ${count(of)}) have no stop reason that Turnlog knows, so cuts among them cannot be seen.`,
      advice: advise(reasons, stopped),
      evidence: seriesEvidence(timeline, "Share of turns with no known stop reason", "share", {
        part: counts.bad,
        whole: counts.total,
        stretch: history,
      }),
      turnCount: { among: "turns", rated: true },
    },
  ];
}

/** Many of a service's turns cannot be judged, for want of a stop reason that Turnlog knows. */
export async function unknownReasons(facts: Facts): Promise<Detection[]> {
  const { data, timeline } = facts;
  const found = servicesOf(await facts.read(activities)).flatMap((service): Unjudged[] => {
    const total = added(service.members.map(({ series }) => series.rated));
    const judged = added(service.members.map(({ series }) => series.judged_turns));
    const bad = total.map((turns, bucket) => turns - (judged[bucket] ?? 0));
    if (sum(bad) === 0) return [];
    const counts = { ...trafficOf(service.members), bad, total };
    const thresholds = thresholdsFor(facts.thresholds, service.where.service);
    const histories = traceHistory(counts, ruleOf(thresholds, thresholds.blind_share), timeline.first);
    return histories.map((history) => ({ service, counts, history }));
  });
  if (found.length === 0) return [];
  const services = [...new Set(found.map(({ service }) => service.where.service))];
  const reasons = await readUnknownReasons(data, { ...timeline, filters: { ...timeline.filters, service: services } });
  const inService = byService(reasons.map((each) => ({ ...each, place: each })));
  return found.flatMap((each) => describe(facts, each, inService(each.service.where.service)));
}
