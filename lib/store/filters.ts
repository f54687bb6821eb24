import { type Dimension, entriesOf, type Filters, tagNameOf } from "@/lib/records/dimensions";
import { allOf, identifier, type Sql, sql } from "./sql";

/** A dimension's value, which is "" where a turn has none. */
export function dimensionValue(dimension: Dimension): Sql {
  const tag = tagNameOf(dimension);
  return tag === undefined ? identifier(dimension) : sql`tags[${tag}]`;
}

export function matching(filters: Filters): Sql {
  return allOf(entriesOf(filters).map(([dimension, values]) => sql`${dimensionValue(dimension)} IN ${values}`));
}
