import { badParameter } from "@/lib/failure";
import { listReleases, type Release } from "@/lib/queries/compare/releases";
import type { Dataset, Selection } from "@/lib/queries/dataset";
import {
  dimensionParameter,
  expectation,
  filterValue,
  parseTime,
  type ReadParameters,
  single,
} from "@/lib/queries/parameters";
import { valuesOf } from "@/lib/queries/values";
import type { Dimension } from "@/lib/records/dimensions";
import { mapPair, type Pair } from "@/lib/statistics/gap";
import { DAY, NO_END, type Span } from "@/lib/time/units";

export const SIDE_PARAMETERS: readonly string[] = ["by", "a", "b", "a_from"];

/** Two selections of turns, and what they differ in. */
export interface Sides extends Pair<Selection> {
  by: Dimension | "period";
}

export function readBy(query: URLSearchParams): Sides["by"] {
  const by = single(query, "by") ?? "version";
  return by === "period" ? by : dimensionParameter("by", by);
}

function readPeriod(query: URLSearchParams, name: string, { now, tz }: ReadParameters): Span | undefined {
  const text = single(query, name);
  if (text === undefined) return undefined;
  const ends = text.split("..");
  if (ends.length !== 2) throw expectation(name, "a period such as now-2h..now-1h", text);
  const [from = 0, to = 0] = ends.map((end) => parseTime(name, end, now, tz));
  if (from >= to) throw badParameter(name, "must end after it starts");
  return { from, to };
}

/** The two that are named. By default `b` is the range, and `a` is as long again before it. */
function choosePeriods(query: URLSearchParams, parameters: ReadParameters): Pair<Span> {
  const { selection, now } = parameters;
  const [a, b] = [readPeriod(query, "a", parameters), readPeriod(query, "b", parameters)];
  const { from, to } = b ?? selection;
  const length = (to === NO_END ? Math.max(from, now) : to) - from;
  const earlier = a ?? { from: Math.max(0, from - length), to: from };
  if (earlier.from < to && from < earlier.to) throw badParameter("a", "overlaps b");
  return { a: earlier, b: { from, to } };
}

type Named = Partial<Pair<string>>;

/** The newest release that fits what is named, and the one before it in the same service. */
function chooseReleases(newestFirst: readonly Release[], { a, b }: Named): Pair<Release> | undefined {
  const byService = Map.groupBy(newestFirst, ({ service }) => service);
  for (const release of newestFirst) {
    if (release.version === a || (b !== undefined && release.version !== b)) continue;
    const siblings = byService.get(release.service) ?? [];
    const other =
      a === undefined ? siblings[siblings.indexOf(release) + 1] : siblings.find(({ version }) => version === a);
    if (other) return { a: other, b: release };
  }
  return undefined;
}

async function chooseVersions(
  data: Dataset,
  selection: Selection,
  named: Named,
  hasStart: boolean,
): Promise<Sides | undefined> {
  const releases = chooseReleases(await listReleases(data, selection.filters, selection.to), named);
  if (!releases) return undefined;
  const sides = mapPair(releases, ({ service, version, last_seen }) => ({
    // A release that was replaced days ago has no turns in the default range, so its own last day stands in.
    from: hasStart || last_seen >= selection.from + DAY / 2 ? selection.from : Math.max(0, last_seen - DAY),
    to: selection.to,
    filters: { ...selection.filters, service: [service], version: [version] },
  }));
  return { by: "version", ...sides };
}

function readValue(
  query: URLSearchParams,
  name: string,
  by: Dimension,
  allowed?: readonly string[],
): string | undefined {
  if (!query.has(name)) return undefined;
  const value = filterValue(by, single(query, name) ?? "");
  if (allowed && !allowed.includes(value)) throw expectation(name, "one of the services that are filtered on", value);
  return value;
}

async function chooseValues(
  data: Dataset,
  query: URLSearchParams,
  by: Dimension,
  range: Selection,
): Promise<Sides | undefined> {
  // The sides replace a filter on their own field, but not on the service, which is what confines a key.
  const { [by]: filtered, ...filters } = range.filters;
  const allowed = by === "service" ? filtered : undefined;
  const selection = { ...range, filters };
  let [a, b] = [readValue(query, "a", by, allowed), readValue(query, "b", by, allowed)];
  if (a !== undefined && a === b) throw badParameter("b", "is the same as a");
  if (a === undefined || b === undefined) {
    if (by === "version") return chooseVersions(data, selection, { a, b }, Boolean(single(query, "from")));
    const commonest = allowed ?? (await valuesOf(data, selection, by, "", 2)).map(({ value }) => value ?? "");
    a ??= commonest.find((value) => value !== b);
    b ??= commonest.find((value) => value !== a);
    if (a === undefined || b === undefined) return undefined;
  }
  return { by, ...mapPair({ a, b }, (value) => ({ ...selection, filters: { ...filters, [by]: [value] } })) };
}

/** The two sides that a request asks for. Undefined if it leaves one open and there is nothing to put there. */
export async function readSides(
  data: Dataset,
  query: URLSearchParams,
  parameters: ReadParameters,
): Promise<Sides | undefined> {
  const { selection, now, tz } = parameters;
  const [by, start] = [readBy(query), single(query, "a_from")];
  if (by === "period") {
    if (start) throw badParameter("a_from", "does not go with by=period");
    return { by, ...mapPair(choosePeriods(query, parameters), (span) => ({ ...span, filters: selection.filters })) };
  }
  const from = start === undefined ? undefined : parseTime("a_from", start, now, tz);
  if (from !== undefined && from > selection.to) throw badParameter("a_from", "is later than to");
  const sides = await chooseValues(data, query, by, selection);
  return sides && { ...sides, a: { ...sides.a, from: from ?? sides.a.from } };
}
