import { remembered } from "@/lib/records/spelling";
import { isJsonObject } from "@/lib/records/types";
import type { Entry } from "./entries";
import { unpack } from "./paths";

const MOST_VALUES = 1000;
export const DEEPEST = 10;
const ITEMS_OF_A_LIST = 2;

/** A value somewhere in an entry. */
export interface Found {
  key: string;
  /** JSON text has been parsed. */
  value: unknown;
  parent: Found | undefined;
  depth: number;
  /** Its key is one under which a shipper or logger carries the line. */
  carriesLine?: boolean;
}

/** The lower-case words of a key: `tokensIn`, `tokens_in` and `Tokens (in)` have the same. */
export const splitWords = remembered((key): string[] =>
  key
    .slice(0, 200)
    .replace(/([a-z])(?=[A-Z])|([A-Z])(?=[A-Z][a-z])/g, "$& ")
    .toLowerCase()
    .replace(/tokens?(?!i[sz]e)/g, " $& ")
    .split(/[^\p{L}\p{N}]+/u)
    .filter(Boolean),
);

/** A value's ancestors from the outside in, and then itself. */
export function listSteps(found: Found): Found[] {
  return found.parent ? [...listSteps(found.parent), found] : [found];
}

/** The path as it stands in the file. */
export function writePath(found: Found): string {
  return found.parent ? `${writePath(found.parent)}.${found.key}` : found.key;
}

/** The first values of an entry, the shallowest first, with those in JSON text and in what carries the line. */
export function listValues({ line, layers = [] }: Entry): Found[] {
  const values: Found[] = [];
  const add = (container: unknown, parent: Found | undefined, leftOut?: string): void => {
    const depth = (parent?.depth ?? 0) + 1;
    const members = Array.isArray(container) ? { ...container.slice(0, ITEMS_OF_A_LIST) } : container;
    if (!isJsonObject(members) || depth > DEEPEST) return;
    for (const key in members) {
      if (values.length === MOST_VALUES) return;
      if (key !== leftOut) values.push({ key, value: members[key], parent, depth });
    }
  };
  const parents: (Found | undefined)[] = [undefined];
  for (const { key } of layers) {
    parents.push({ key, value: undefined, parent: parents.at(-1), depth: parents.length, carriesLine: true });
  }
  add(line, parents.at(-1));
  for (const [level, { object, key, isCopy }] of layers.entries()) if (!isCopy) add(object, parents[level], key);
  // The list grows while it is walked.
  for (const found of values) {
    found.value = unpack(found.value) ?? found.value;
    if (typeof found.value === "object") add(found.value, found);
  }
  return values;
}
