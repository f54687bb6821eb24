import { z } from "zod";
import { badParameter } from "@/lib/failure";
import { dimensionParameter, expectation, readParameters } from "@/lib/queries/parameters";
import { entriesOf, type Filters } from "@/lib/records/dimensions";
import { HOUR, iso } from "@/lib/time/units";
import { zoneParameter } from "@/lib/time/zones";
import type { IncidentFields } from "./incident";

export const LONGEST_TITLE = 200;
const LONGEST_SUMMARY = 10_000;

const A_TIME = "ISO 8601, an epoch time or now-2h";
export const timeSchema = z.union([z.string().min(1, `expected ${A_TIME}`), z.number()], `expected ${A_TIME}`);
const value = z.string().max(256);

const FIELDS = z.strictObject({
  title: z.string("an incident needs a title").trim().min(1, "an incident needs a title").max(LONGEST_TITLE),
  from: timeSchema,
  to: timeSchema.nullish(),
  fixed_at: timeSchema.nullish(),
  filters: z.record(value, z.union([value, z.array(value).min(1).max(200)], "expected a value or a list of values")),
  summary: z.string().trim().max(LONGEST_SUMMARY),
  tz: z.string(),
});

export const newIncidentSchema = FIELDS.partial({ filters: true, summary: true, tz: true });
export const incidentChangeSchema = FIELDS.partial();
type Input = z.output<typeof incidentChangeSchema>;

/** Reads a time of a body as the same parameter of a read would be read, and answers it in ISO 8601. */
export function readTime(name: string, time: string | number, tz: string): string {
  try {
    return iso(readParameters(new URLSearchParams({ to: String(time), tz })).selection.to);
  } catch {
    throw expectation(name, A_TIME, String(time));
  }
}

/**
 * The filters that an incident can have. Rates need the healthy turns too, so those that pick only bad ones are set
 * aside. So is `user`: a report is passed around, and must name none.
 */
export function incidentFilters({ outcome: _outcome, stop_reason: _reason, user: _user, ...kept }: Filters): Filters {
  return kept;
}

function readFilters(given: NonNullable<Input["filters"]>): Filters {
  if (given.user !== undefined) throw badParameter("filters.user", "a postmortem is shared, so it cannot name users");
  const pairs = Object.entries(given).flatMap(([name, values]) =>
    [values].flat().map((text) => [dimensionParameter("filters", name), text]),
  );
  return incidentFilters(readParameters(new URLSearchParams(pairs)).selection.filters);
}

const BLANK: IncidentFields = { title: "", summary: "", from: "", to: null, fixed_at: null, filters: {}, tz: "UTC" };

/** `input` laid over `current`. A time with no zone is read in the incident's. */
export function readIncident(input: Input, current: IncidentFields = BLANK): IncidentFields {
  const tz = zoneParameter(input.tz ?? current.tz);
  const timeOf = (name: "from" | "to" | "fixed_at"): string | null => {
    const given = input[name];
    return given === undefined ? current[name] : given === null ? null : readTime(name, given, tz);
  };
  const [from, fixed_at] = [timeOf("from") ?? "", timeOf("fixed_at")];
  // A fix ends an incident that has no end of its own, or a later burst would change its verdict and refunds.
  const endsAtFix =
    input.to === undefined && input.fixed_at !== undefined && [null, current.fixed_at].includes(current.to);
  const to = endsAtFix ? fixed_at : timeOf("to");
  if (fixed_at !== null && fixed_at <= from) throw badParameter("fixed_at", "must be later than the incident's start");
  if (input.fixed_at && Date.parse(fixed_at ?? "") > Date.now() + HOUR)
    throw badParameter("fixed_at", "is in the future");
  if (to !== null && to <= from) throw badParameter("to", "must be later than from");
  const filters = input.filters ? readFilters(input.filters) : current.filters;
  return {
    title: input.title ?? current.title,
    summary: input.summary ?? current.summary,
    from,
    to,
    fixed_at,
    filters,
    tz,
  };
}

/** The range, zone and filters, as pages take them. */
export function parametersOf({
  from,
  to,
  tz,
  filters,
}: Pick<IncidentFields, "from" | "to" | "tz" | "filters">): URLSearchParams {
  const pairs = entriesOf(filters).flatMap(([name, values]) => values.map((text) => [name, text]));
  return new URLSearchParams([
    ["from", from],
    ...(to ? [["to", to]] : []),
    ...(tz === "UTC" ? [] : [["tz", tz]]),
    ...pairs,
  ]);
}
