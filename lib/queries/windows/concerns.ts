import type { WindowRow } from "./row";

/** What agents and SDKs fall back to when they cannot look a model up. */
const COMMON_FALLBACKS: readonly number[] = [2048, 4096, 8192, 32_000, 32_768, 128_000, 200_000];

export function isCommonFallback(window: number | null): boolean {
  return window !== null && COMMON_FALLBACKS.includes(window);
}

const nameSender = (service: string, cap: number | null): string => JSON.stringify([service, cap]);

/** A list is asked about once for each of its rows. */
const senders = new WeakMap<readonly WindowRow[], Map<string, WindowRow[]>>();

/** Another route of the row's service that sends the cap which this one declared. */
export function siblingSendingCap(row: WindowRow, rows: readonly WindowRow[]): WindowRow | undefined {
  return senders
    .getOrInsertComputed(rows, () => Map.groupBy(rows, ({ service, cap }) => nameSender(service, cap.highest_sent)))
    .get(nameSender(row.service, row.cap.declared))
    ?.find(({ route }) => route !== row.route);
}

/** A cap was declared and none is sent. A sender that merely does not log its cap gives no sign of harm or contrast. */
export function capDropped(row: WindowRow, rows: readonly WindowRow[]): boolean {
  const { declared, turns_with, turns_without, cut_turns, longest_output } = row.cap;
  if (declared === null || turns_without <= turns_with) return false;
  return (cut_turns > 0 && (longest_output ?? declared) < declared) || siblingSendingCap(row, rows) !== undefined;
}
