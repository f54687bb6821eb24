import { entriesOf, type Filters } from "@/lib/records/dimensions";

/** Whether some turn could fit both. A field that only one of them names rules nothing out. */
export function mayShareTurns(a: Filters, b: Filters): boolean {
  return entriesOf(a).every(([field, values]) => b[field]?.some((value) => values.includes(value)) ?? true);
}

/** A user's id stays in Turnlog, where it can be erased. */
export function withoutUser({ user: _user, ...filters }: Filters): Filters {
  return filters;
}
