import { PRICE_GAPS, type RouteCells, readSpend } from "@/lib/queries/findings/spending";
import { spanOfBuckets, type Timeline } from "@/lib/queries/findings/timeline";
import { OUTCOMES, UNANSWERED_OUTCOMES } from "@/lib/records/outcome";
import { count, listed, percent } from "@/lib/text/figures";
import type { Span } from "@/lib/time/units";
import { type Detection, roughTimingOf } from "../detection";
import { barsEvidence } from "../evidence";
import type { Facts } from "../facts";
import { byService } from "../facts";
import { type FaultSeries, type History, ruleOf, sumIn, traceHistory } from "../history";
import { byHour, cellsIn, readSpending, type ServiceSpending } from "../spend/hours";
import { HOURS_IN_DAY } from "../spend/usual";
import { thresholdsFor } from "../thresholds";

const MOST_MODELS_NAMED = 3;
const ANSWERED_OUTCOMES = OUTCOMES.filter((outcome) => !UNANSWERED_OUTCOMES.includes(outcome));

type Gap = keyof typeof PRICE_GAPS;

interface Unpriced {
  where: ServiceSpending["where"];
  counts: FaultSeries;
  history: History;
}

function listModels(rows: readonly RouteCells<Gap>[], { from, to }: Span, gap: Gap): string[] {
  const having = rows.filter((row) => cellsIn(row, from, to).some((cell) => cell[gap] > 0));
  return [...new Set(having.map(({ model }) => model ?? ""))].sort();
}

function nameModels(models: readonly string[]): string {
  const others = models.length > MOST_MODELS_NAMED ? [`${count(models.length - MOST_MODELS_NAMED)} more`] : [];
  return listed([...models.slice(0, MOST_MODELS_NAMED), ...others]);
}

/** Asks only for what is missing. */
function advise(rows: readonly RouteCells<Gap>[], span: Span): string {
  const lackingPrice = listModels(rows, span, "without_price");
  const named = lackingPrice.filter(Boolean);
  const steps = [
    named.length > 0 && `Add a price for ${nameModels(named)} in Settings, which reprices history.`,
    lackingPrice.includes("") && "Log the model on every turn.",
    listModels(rows, span, "without_counts").length > 0 && "Log input_tokens and output_tokens on every turn.",
  ];
  return [...steps.filter(Boolean), "Or send cost_usd with these turns."].join(" ");
}

function describe(hours: Timeline, { where, counts, history }: Unpriced, rows: readonly RouteCells<Gap>[]): Detection {
  const [turns, of] = [sumIn(history, counts.bad), sumIn(history, counts.total)];
  const span = spanOfBuckets(hours, history.first, history.last);
  return {
    ...roughTimingOf(hours, history, counts, counts.bad),
    kind: "blind_spot",
    variant: "unpriced",
    where,
    narrowedTo: { model: listModels(rows, span, "unpriced"), outcome: ANSWERED_OUTCOMES },
    outcomes: [],
    severity: "info",
    title: `${percent(turns / of)} of turns on ${where.service} (${count(turns)} of ${count(of)}) are unpriced, so its cost is understated.`,
    advice: advise(rows, span),
    evidence: barsEvidence("Turns with and without a price", "turns", [
      ["Priced", of - turns],
      ["Unpriced", turns, true],
    ]),
    turnCount: { among: "turns", unpriced: true },
  };
}

/** Turns come in sessions, so an hour may hold few of a model's by chance. A gap that is back within a day never closed. */
function joinNearby(histories: readonly History[]): History[] {
  const joined: History[] = [];
  for (const history of histories) {
    const before = joined.at(-1);
    if (!before || history.first - before.last > HOURS_IN_DAY) joined.push({ ...history });
    else Object.assign(before, { last: history.last, resolvedAt: history.resolvedAt });
  }
  return joined;
}

/** Many of a service's answered turns have no cost. */
export async function unpriced(facts: Facts): Promise<Detection[]> {
  const { hours, services } = await facts.read(readSpending);
  const found = services.flatMap(({ where, routes }): Unpriced[] => {
    const last_ts = byHour(hours, routes, "answered_last_ts");
    const counts = {
      bad: byHour(hours, routes, "unpriced"),
      total: byHour(hours, routes, "answered"),
      first_ts: last_ts.map((time, hour) => time && (hours.starts[hour] ?? 0)),
      last_ts,
      confirmed_ts: last_ts.map((time) => (time > facts.now ? 0 : time)),
    };
    const thresholds = thresholdsFor(facts.thresholds, where.service);
    const histories = traceHistory(counts, ruleOf(thresholds, thresholds.blind_share), hours.first);
    return joinNearby(histories).map((history) => ({ where, counts, history }));
  });
  if (found.length === 0) return [];

  const edges = found.flatMap(({ history }) => Object.values(spanOfBuckets(hours, history.first, history.last)));
  const starts = [...new Set([hours.from, ...edges])].sort((a, b) => a - b);
  const service = [...new Set(found.map(({ where }) => where.service))];
  const scope = { ...hours, filters: { ...hours.filters, service } };
  const rows = await readSpend(facts.data, { scope, starts, figures: PRICE_GAPS, by: ["model"] });
  const inService = byService(rows.map((row) => ({ ...row, place: row })));
  return found.map((each) =>
    describe(
      hours,
      each,
      inService(each.where.service).filter(({ env }) => env === each.where.env),
    ),
  );
}
