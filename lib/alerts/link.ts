import type { Finding } from "@/lib/findings/types";
import { entriesOf, type Filters } from "@/lib/records/dimensions";
import { floorTo, iso, MINUTE } from "@/lib/time/units";
import { watchedFrom } from "./current-problems";

/** Slack takes 3,000 characters in the block that holds the link. */
const LONGEST_FILTERS = 1500;

function writeFilters(filters: Filters): string {
  const pairs = entriesOf(filters).flatMap(([name, values]) => values.map((value) => [name, value]));
  return pairs.length > 0 ? `&${new URLSearchParams(pairs)}` : "";
}

/** Over a fixed range and the channel's own places, so that the page shows what the message said, however late it is opened. */
export function linkToFinding(publicUrl: string, finding: Finding, filters: Filters, now: number): string {
  const to = floorTo(Math.max(now, Date.parse(finding.last_seen)), MINUTE) + MINUTE;
  const { env, service } = finding.place;
  const narrowing = [filters, { env, service }].map(writeFilters).find(({ length }) => length <= LONGEST_FILTERS) ?? "";
  return `${publicUrl}/findings/${finding.id}?from=${iso(watchedFrom(now))}&to=${iso(to)}${narrowing}`;
}
