import { isJsonObject, type Tag } from "./types";
import { fitsName, isAbsent, LONGEST_NAME } from "./unchecked";

export const MOST_TAGS = 32;

/** Keeps the flat, short pairs of `tags`, then those of `defaults` that it lacks. */
export function readTags(tags: unknown, defaults: readonly Tag[], warn: (message: string) => void): readonly Tag[] {
  if (tags === undefined) return defaults;
  if (!isJsonObject(tags)) {
    warn('tags: dropped, because they are not name-value pairs such as {"lang": "zh"}');
    return defaults;
  }
  const kept: Tag[] = [];
  for (const name in tags) {
    const value = tags[name];
    if (isAbsent(value)) continue;
    if (typeof value === "object") warn("tags: nested values were dropped");
    else if (name !== "" && fitsName(name) && fitsName(String(value))) kept.push([name, String(value)]);
    else warn(`tags: those with no name, or a name or value over ${LONGEST_NAME} characters, were dropped`);
  }
  for (const tag of defaults) if (isAbsent(Object.hasOwn(tags, tag[0]) ? tags[tag[0]] : null)) kept.push(tag);
  if (kept.length > MOST_TAGS) {
    warn(`tags: only the first ${MOST_TAGS} of a record were kept`);
    kept.length = MOST_TAGS;
  }
  return kept;
}
