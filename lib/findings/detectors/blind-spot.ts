import type { RouteSpending } from "@/lib/queries/findings/spending";
import type { Timeline } from "@/lib/queries/findings/timeline";
import { count, listed, percent } from "@/lib/text/figures";
import { type Detection, roughTimingOf, timingOf } from "../detection";
import { barsEvidence, seriesEvidence } from "../evidence";
import { activities, byService, type Facts, type Service, servicesOf, trafficOf } from "../facts";
import { ruleOf, sumIn, traceHistory } from "../history";
import { added, sum, sumOf } from "../rates";
import { routeSpending } from "../readings";

const MOST_MODELS_NAMED = 3;

function withoutReason({ timeline, thresholds }: Facts, { where, members }: Service): Detection[] {
  const total = added(members.map(({ series }) => series.rated));
  const judged = added(members.map(({ series }) => series.judged_turns));
  const bad = total.map((turns, bucket) => turns - (judged[bucket] ?? 0));
  if (sum(bad) === 0) return [];
  const traffic = trafficOf(members);
  const rule = ruleOf(thresholds, thresholds.blind_share);
  const history = traceHistory({ ...traffic, bad, total }, rule, timeline.first).at(-1);
  if (!history) return [];
  const [turns, of] = [sumIn(history, bad), sumIn(history, total)];
  // A source that never gave reasons is a gap to fill. One that gave them and stopped has broken.
  const stopped = members.some(({ series }) => {
    const share = (first: number, last?: number): number =>
      sum(series.judged_turns, first, last) / sum(series.rated, first, last);
    const known = sum(series.rated, 0, history.first - 1) >= thresholds.least_turns;
    return known && share(0, history.first - 1) - share(history.first, history.last) >= thresholds.blind_share;
  });
  return [
    {
      ...roughTimingOf(timeline, history, traffic, bad),
      kind: "blind_spot",
      variant: "stop reason",
      where,
      narrowedTo: { outcome: ["unknown"] },
      outcomes: [],
      severity: stopped ? "warning" : "info",
      title: `${percent(turns / of)} of turns on ${where.service} (${count(turns)} of ${count(of)}) have no stop reason that Turnlog knows, so cuts among them cannot be seen.`,
      advice: stopped
        ? "It used to send them. Either streams are being dropped before their last event, or the logger has changed. Check stop_reason on one of these turns."
        : "Log the provider's finish reason as stop_reason. In a stream it comes with the last event.",
      evidence: seriesEvidence(timeline, "Share of turns with no known stop reason", "share", {
        part: bad,
        whole: total,
        stretch: history,
      }),
      turnCount: { among: "turns" },
      impact: { turns },
    },
  ];
}

function unpriced(
  { timeline, thresholds }: Facts,
  { where, members }: Service,
  priced: Timeline,
  all: readonly RouteSpending[],
): Detection[] {
  const routes = all.filter((route) => route.where.env === where.env);

  const of = sumOf(members, ({ series }) => sum(series.turns, timeline.first));
  // The two come from reads a moment apart.
  const turns = Math.min(
    of,
    sumOf(routes, (route) => sum(route.unpriced, priced.first)),
  );
  if (turns < thresholds.least_turns || turns < thresholds.blind_share * of) return [];
  const models = [...new Set(routes.flatMap((route) => route.unpriced_models))];
  const others = models.length > MOST_MODELS_NAMED ? [`${count(models.length - MOST_MODELS_NAMED)} more`] : [];
  const stretch = { first: timeline.first, last: timeline.starts.length - 1 };
  return [
    {
      ...timingOf(timeline, { ...stretch, reopened: false, resolvedAt: null }, trafficOf(members)),
      began: null,
      kind: "blind_spot",
      variant: "unpriced",
      where,
      narrowedTo: { model: models },
      outcomes: [],
      severity: "info",
      title: `${percent(turns / of)} of turns on ${where.service} (${count(turns)} of ${count(of)}) are unpriced, so its cost is understated.`,
      advice: `Add a price for ${listed([...models.slice(0, MOST_MODELS_NAMED), ...others])} in Settings, which reprices history, and log input_tokens and output_tokens. Or send cost_usd.`,
      evidence: barsEvidence("Turns with and without a price", "turns", [
        ["Priced", of - turns],
        ["Unpriced", turns, true],
      ]),
      turnCount: { turns, users: 0, dollars: 0, unpriced: turns, search: { only: ["unpriced"] } },
    },
  ];
}

/** Many of a service's turns lack what an audit needs. */
export async function blindSpot(facts: Facts): Promise<Detection[]> {
  const [all, { timeline, routes }] = await Promise.all([facts.read(activities), facts.read(routeSpending)]);
  const routesOf = byService(routes.map((route) => ({ ...route, place: route.where })));
  return servicesOf(all).flatMap((service) => [
    ...withoutReason(facts, service),
    ...unpriced(facts, service, timeline, routesOf(service.where.service)),
  ]);
}
