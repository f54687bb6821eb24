import { tagNameOf } from "@/lib/records/dimensions";
import { isJsonObject, type JsonObject } from "@/lib/records/types";
import { objectOf, unquoted } from "./json";

/** logfmt and tables cannot nest, so their tags come as `tag.NAME` or `tags.NAME`, or as JSON under `tags`. */
export function withNestedTags(flat: JsonObject): JsonObject {
  const asJson = typeof flat.tags === "string" ? unquoted(flat.tags) : undefined;
  const tags = Object.entries(objectOf(asJson));
  for (const key in flat) {
    const name = key.startsWith("tag") ? tagNameOf(key.replace(/^tags\./, "tag.")) : undefined;
    if (name !== undefined) tags.push([name, flat[key]]);
  }
  if (tags.length > 0 || isJsonObject(asJson)) flat.tags = Object.fromEntries(tags);
  return flat;
}
