import { tagNameOf } from "@/lib/records/dimensions";
import type { JsonObject } from "@/lib/records/types";
import { objectOf, unquoted } from "./json";

/** logfmt and tables cannot nest, so their tags come as `tag.NAME` or `tags.NAME`, or as JSON under `tags`. */
export function withNestedTags(flat: JsonObject): JsonObject {
  const tags = typeof flat.tags === "string" ? Object.entries(objectOf(unquoted(flat.tags))) : [];
  for (const key in flat) {
    const name = key.startsWith("tag") ? tagNameOf(key.replace(/^tags\./, "tag.")) : undefined;
    if (name !== undefined) tags.push([name, flat[key]]);
  }
  if (tags.length > 0) flat.tags = Object.fromEntries(tags);
  return flat;
}
