import { compare } from "@/lib/compare/compare";
import type { ComparedMeasure } from "@/lib/compare/types";
import { keptFrom } from "@/lib/data/retention";
import { type FindingStores, readProblems } from "@/lib/findings/problems";
import type { Finding } from "@/lib/findings/types";
import type { Breakdown, Split } from "@/lib/queries/breakdown";
import { completeness, type ServiceCompleteness } from "@/lib/queries/completeness";
import { spend } from "@/lib/queries/cost";
import type { Dataset, Selection } from "@/lib/queries/dataset";
import { explain } from "@/lib/queries/explain/explain";
import type { Difference } from "@/lib/queries/explain/rank";
import { brokenShare, type FailureCounts } from "@/lib/queries/fault-shares";
import { type EdgeTurn, edgeTurn } from "@/lib/queries/incidents/edge-turn";
import type { FailureOutcome } from "@/lib/queries/incidents/failures";
import { type Impact, impact } from "@/lib/queries/incidents/impact";
import { type OutputLengths, outputLengths } from "@/lib/queries/output-lengths";
import type { Spend } from "@/lib/queries/priced";
import { type TruncationFigures, truncation } from "@/lib/queries/truncation";
import { tagNameOf } from "@/lib/records/dimensions";
import { BROKEN_OUTCOMES } from "@/lib/records/outcome";
import type { Proportion } from "@/lib/statistics/proportions";
import { bucketStarts } from "@/lib/time/buckets";
import { chartInterval } from "@/lib/time/chart-interval";
import type { Span } from "@/lib/time/units";
import { type Events, eventsAround } from "./events";
import { type FailureFigures, readFailureFigures } from "./failures";
import { type Incident, type IncidentFields, type Note, selectionOf } from "./incident";
import { type Period, readPeriod, sidesOf, UNSPLIT, type WindowFigures, windowFigures } from "./period";

const MOST_PLACES = 10;
const MOST_FINDINGS = 8;
const MOST_DIFFERENCES = 3;

interface Sides {
  before: Period;
  after: Period;
  trait: Difference | null;
  measures: ComparedMeasure[];
}

/** Everything that a report says, as numbers. It names no user, unless people typed one. Times are epoch ms. */
export interface Figures extends Events {
  incident: IncidentFields & { id: string; notes: Note[] };
  as_of: number;
  span: Span;
  /** Retention has removed the turns before this. */
  kept_from: number | null;
  outcomes: TruncationFigures;
  /** The same length of time, just before. */
  baseline: Proportion;
  buckets: (Span & FailureCounts & Pick<TruncationFigures, "turns" | "judged_outcomes">)[];
  /** By service, route and model, worst first. */
  places: Breakdown<TruncationFigures>["rows"];
  impact: Impact;
  failures: FailureFigures[];
  first_broken: EdgeTurn | null;
  last_broken: EdgeTurn | null;
  cost: Spend;
  windows: WindowFigures;
  fields: ServiceCompleteness | null;
  /** These three are of the time before the fix, which is when the cause was at work. */
  findings: Pick<Finding, "id" | "kind" | "severity" | "title" | "advice">[];
  differences: Difference[];
  lengths: OutputLengths;
  /** Its `failures` are those that stand out, by which the fix may be judged. */
  fix: (Sides & { failures: FailureOutcome[] }) | null;
}

type Course = Pick<Figures, "outcomes" | "buckets" | "first_broken" | "last_broken">;

async function courseOf(data: Dataset, selection: Selection, tz: string): Promise<Course> {
  const starts = bucketStarts(selection, chartInterval(selection), tz);
  const { series = [], ...outcomes } = (await truncation(data, selection, { ...UNSPLIT, buckets: starts })).total;
  const buckets = series.map(({ turns, judged, judged_outcomes, judged_refusals, calls, failed_calls }, index) => {
    const from = Math.max(starts[index] ?? 0, selection.from);
    return {
      from,
      to: starts[index + 1] ?? selection.to,
      turns,
      judged,
      judged_outcomes,
      judged_refusals,
      calls,
      failed_calls,
    };
  });
  const bad = buckets.filter((bucket) => brokenShare(bucket).part > 0);
  const edge = async (bucket: Span | undefined, which: "first" | "last"): Promise<EdgeTurn | null> =>
    bucket ? edgeTurn(data, { ...selection, from: bucket.from, to: bucket.to }, which) : null;
  const [first_broken, last_broken] = await Promise.all([edge(bad[0], "first"), edge(bad.at(-1), "last")]);
  return { outcomes, buckets, first_broken, last_broken };
}

type Comparison = Pick<Figures, "differences" | "lengths"> & { fix: Sides | null };

async function comparisonOf(
  data: Dataset,
  selection: Selection,
  sides: ReturnType<typeof sidesOf> | undefined,
): Promise<Comparison> {
  const faulty = { ...selection, ...sides?.before };
  const [{ differences }, lengths] = await Promise.all([
    explain(data, faulty, { outcomes: BROKEN_OUTCOMES, judgedOnly: true }, MOST_DIFFERENCES),
    outputLengths(data, faulty),
  ]);
  if (!sides) return { differences, lengths, fix: null };
  // A rate also falls when the traffic at risk goes away. Not so for a model or version: leaving one can be the fix.
  const trait = differences.find(({ field }) => field === "route" || tagNameOf(field) !== undefined);
  const fixed = { ...selection, ...sides.after };
  const [before, after, { measures }] = await Promise.all([
    readPeriod(data, faulty, trait),
    readPeriod(data, fixed, trait),
    compare(data, { a: faulty, b: fixed }, "period"),
  ]);
  return { differences, lengths, fix: { before, after, trait: trait ?? null, measures } };
}

async function findingsOf(
  stores: FindingStores,
  data: Dataset,
  selection: Selection,
  now: number,
): Promise<Figures["findings"]> {
  await stores.episodes.catchUp();
  return (await readProblems(stores, data, selection, now))
    .flatMap(({ findings }) => findings)
    .filter(({ severity }) => severity !== "info")
    .slice(0, MOST_FINDINGS)
    .map(({ id, kind, severity, title, advice }) => ({ id, kind, severity, title, advice }));
}

export async function readFigures(
  stores: FindingStores,
  data: Dataset,
  incident: Incident,
  now: number,
): Promise<Figures> {
  const { id, title, summary, from, to, fixed_at, filters, tz, notes } = incident;
  const selection = selectionOf(incident, now);
  const span = { from: selection.from, to: selection.to };
  const fixedAt = fixed_at === null ? undefined : Date.parse(fixed_at);
  const sides = fixedAt === undefined ? undefined : sidesOf(span, fixedAt, now);
  const earlier = { filters, from: Math.max(0, 2 * span.from - span.to), to: span.from };
  const byPlace: Split = { groupBy: ["service", "route", "model"], limit: MOST_PLACES, worstFirst: true };

  const [course, comparison, events, harm, places, baseline, spent, windows, fields] = await Promise.all([
    courseOf(data, selection, tz),
    comparisonOf(data, selection, sides),
    eventsAround(stores, data, { ...selection, to: Math.max(span.to, fixedAt ?? 0) }, now),
    impact(data, selection),

    truncation(data, selection, byPlace),
    truncation(data, earlier, UNSPLIT),
    spend(data, selection, UNSPLIT),
    windowFigures(data, selection),
    completeness(data, selection),
  ]);
  // Not alongside the impact: with a million broken turns, each takes hundreds of megabytes.
  const findings = await findingsOf(stores, data, { ...selection, ...sides?.before }, now);
  const failures = await readFailureFigures(data, selection, {
    during: course.outcomes,
    before: baseline.total,
    findings,
  });
  const standingOut = failures.filter(({ stands_out }) => stands_out).map(({ outcome }) => outcome);
  const { turns, cost_usd, unpriced_turns, partial_turns } = spent.total;
  return {
    incident: { id, title, summary, from, to, fixed_at, filters, tz, notes },
    as_of: now,
    kept_from: (await keptFrom(stores.settings, now)) ?? null,
    span,
    ...course,
    baseline: brokenShare(baseline.total),
    places: places.rows,
    impact: harm,
    failures,
    cost: { turns, cost_usd, unpriced_turns, partial_turns },
    windows,
    fields: fields.total ?? null,
    findings,
    ...comparison,
    fix: comparison.fix && { ...comparison.fix, failures: standingOut },
    ...events,
  };
}
