/** A setting's values, each with the time from which it held. Lines that come again or late then read the same. */
export type Timeline = [since: number, value: string][];

const MOST_ENTRIES = 100;

export function valueAt(timeline: Timeline | undefined, time: number): string | undefined {
  return timeline?.findLast(([since]) => since <= time)?.[1];
}

/** A value that changes nothing is kept too while there is room, since a change before it may still be on its way. */
export function withValue(timeline: Timeline | undefined, time: number, value: string): Timeline {
  const entry: Timeline[number] = [time, value];
  const known = timeline ?? [];
  const at = known.findLastIndex(([since]) => since < time) + 1;
  const entries = known.toSpliced(at, known[at]?.[0] === time ? 1 : 0, entry);
  if (entries.length <= MOST_ENTRIES) return entries;
  const repeated = entries.findIndex(([, each], index) => each === entries[index - 1]?.[1]);
  const oldest = entries[0] === entry ? 1 : 0;
  return entries.toSpliced(repeated === -1 ? oldest : repeated, 1);
}
