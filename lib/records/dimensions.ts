/** The fields that reads can filter and group by, besides `tag.NAME`. */
export const DIMENSIONS = [
  "env",
  "service",
  "route",
  "model",
  "provider",
  "instance",
  "version",
  "session",
  "user",
  "purpose",
  "billing",
  "outcome",
  "stop_reason",
] as const;

export const TAG_PREFIX = "tag.";

export type Dimension = (typeof DIMENSIONS)[number] | `tag.${string}`;

/** For each dimension, the values of which a turn must have one. "" selects turns without any. */
export type Filters = Partial<Record<Dimension, readonly string[]>>;

export function tagNameOf(name: string): string | undefined {
  return name.startsWith(TAG_PREFIX) && name !== TAG_PREFIX ? name.slice(TAG_PREFIX.length) : undefined;
}

export function isDimension(name: string): name is Dimension {
  return (DIMENSIONS as readonly string[]).includes(name) || tagNameOf(name) !== undefined;
}

export function entriesOf(filters: Filters): [Dimension, readonly string[]][] {
  return Object.entries(filters).filter((entry): entry is [Dimension, string[]] => entry[1] !== undefined);
}

/** The narrowest filters on these fields that let every one of the items through. */
export function filtersCovering<Field extends Dimension>(
  items: readonly Record<Field, string>[],
  fields: readonly Field[],
): Filters {
  return Object.fromEntries(fields.map((field) => [field, [...new Set(items.map((item) => item[field]))]]));
}
