import type { Problem } from "@/lib/findings/types";
import { PLACE_FIELDS } from "@/lib/queries/findings/series";
import type { Filters } from "@/lib/records/dimensions";

export interface PlaceNames {
  /** What all the places have in common, as in "service video, route rewrite". */
  shared: string;
  /** Only what sets a place apart from the others, or all of it where nothing does. */
  name(place: Filters): string;
}

export function namePlaces({ places }: Problem): PlaceNames {
  const fields = PLACE_FIELDS.map((field) => {
    const values = new Set(places.flatMap(({ place }) => place[field] ?? []));
    return { field, values: [...values] };
  });
  const differing = fields.filter(({ values }) => values.length > 1);
  const join = (place: Filters, among: typeof fields): string =>
    among
      .flatMap(({ field }) => place[field]?.filter(Boolean) ?? (field === "route" ? "other routes" : []))
      .join(" · ");
  return {
    shared: fields
      .flatMap(({ field, values: [only, other] }) => (only && other === undefined ? `${field} ${only}` : []))
      .join(", "),
    name: (place) => join(place, differing) || join(place, fields),
  };
}
