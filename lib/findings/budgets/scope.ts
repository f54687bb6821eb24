import { PLACE_FIELDS } from "@/lib/queries/findings/series";
import { entriesOf, type Filters } from "@/lib/records/dimensions";
import type { Where } from "../detection";

/** Whether every turn that passes `inner` passes `outer` too. */
export function liesWithin(inner: Filters, outer: Filters): boolean {
  return entriesOf(outer).every(([name, values]) => inner[name]?.every((value) => values.includes(value)));
}

/** A budget's filters as a finding has them: the fields of a place that have one value, and the rest. */
export function splitFilters(filters: Filters): { where: Where; narrowedTo: Filters } {
  const where: Where = { service: "" };
  const narrowedTo = { ...filters };
  for (const name of PLACE_FIELDS) {
    const [only, another] = filters[name] ?? [];
    if (only === undefined || another !== undefined) continue;
    where[name] = only;
    delete narrowedTo[name];
  }
  return { where, narrowedTo };
}
