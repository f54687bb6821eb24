import type { TimeAxis } from "@/components/charts/time-axis";
import { linkMarkers } from "@/components/compare/links";
import { type Group, type Split, splitOf } from "@/lib/queries/breakdown";
import { type Dataset, storedSpan } from "@/lib/queries/dataset";
import { type Marker, markers } from "@/lib/queries/markers";
import { type ReadParameters, readParameters } from "@/lib/queries/parameters";
import type { Dimension } from "@/lib/records/dimensions";
import { datasetOf } from "@/lib/server/app";
import { duration, monthName, shortTime } from "@/lib/text/times";
import { chartInterval } from "@/lib/time/chart-interval";
import { monthAround } from "@/lib/time/months";
import { NO_END, type Span } from "@/lib/time/units";
import { type Changes, DISPLAY_PARAMETERS, hrefOf, sharedPart } from "./address";
import type { Visit } from "./visit";

const ROWS_AT_FIRST = 20;

/** A visit to a page that has the shared range and filters. */
export interface View extends Visit, ReadParameters {
  data: Dataset;
  /** The selection's range, ending now if it has no end. */
  span: Span;
  /** "in the last 24 hours", to end a sentence with. */
  period: string;
  /** The page's groups and time buckets, worst first. */
  split: Split;
  markers(): Promise<Marker[]>;
  /** For charts of series that were read with `split`. */
  axis(): Promise<TimeAxis>;
  /** This page, with other parameters. */
  here(changes: Changes): string;
  /** Another page, with the same range and filters, narrowed by `changes`. */
  link(path: string, changes?: Changes): string;
}

/** The filters that select a row's turns. */
export function groupFilters(group: Group): Changes {
  return Object.fromEntries(Object.entries(group).map(([name, value]) => [name, value ?? ""]));
}

function periodOf({ selection: { from, to }, now, tz }: ReadParameters, query: URLSearchParams): string {
  const month = monthAround(from, tz);
  if (from === month.from && to === month.to) return `in ${monthName(from, tz)}`;
  if (to !== NO_END) return `from ${shortTime(from, tz)} to ${shortTime(to, tz)}`;
  if (from === monthAround(now, tz).from) return "this month";
  const relative = from < now && (query.get("from") || "now").startsWith("now");
  return relative ? `in the last ${duration(now - from).replace(/^1 /, "")}` : `since ${shortTime(from, tz)}`;
}

export async function openView(visit: Visit, ownParameters: readonly string[]): Promise<View> {
  const { query, path } = visit;
  const parameters = readParameters(query, [...DISPLAY_PARAMETERS, ...ownParameters]);
  const { selection, now, tz } = parameters;
  const data = await datasetOf(visit.app);
  const to = selection.to === NO_END ? Math.max(now, storedSpan(data)?.to ?? 0, selection.from + 1) : selection.to;
  const span = { from: selection.from, to };
  const interval = parameters.interval ?? chartInterval(span);
  const limit = query.has("limit") ? parameters.limit : ROWS_AT_FIRST;
  const split = { ...splitOf(data, { ...parameters, interval, limit }), worstFirst: true };
  const edges = [selection.from, ...(split.buckets?.slice(1) ?? []), to];

  // A figure counts only turns that pass the page's filters, so its link may not widen one.
  const narrowed = ([name, values]: [string, Changes[string]]): [string, Changes[string]] => {
    const allowed = selection.filters[name as Dimension];
    const common = Array.isArray(values) && allowed ? values.filter((value) => allowed.includes(value)) : [];
    return [name, common.length > 0 ? common : values];
  };
  let marked: Promise<Marker[]> | undefined;
  const readMarkers = (): Promise<Marker[]> => {
    marked ??= query.get("markers") === "off" ? Promise.resolve([]) : markers(data, selection);
    return marked;
  };
  const link: View["link"] = (target, changes = {}) =>
    hrefOf(target, sharedPart(query), Object.fromEntries(Object.entries(changes).map(narrowed)));

  return {
    ...visit,
    ...parameters,
    data,
    span,
    limit,
    split,
    period: periodOf(parameters, query),
    markers: readMarkers,
    axis: async () => ({ edges, tz, markers: linkMarkers({ link }, await readMarkers()) }),
    here: (changes) => hrefOf(path, query, changes),
    link,
  };
}
