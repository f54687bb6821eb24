import { addTo } from "./spans/trace";

/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Item>(items: Iterable<Item>, key: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) addTo(groups, key(item), item);
  return groups;
}
