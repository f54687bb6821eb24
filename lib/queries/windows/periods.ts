import { iso } from "@/lib/time/units";
import type { JudgedCell } from "./judged-cells";

const MOST_PERIODS = 40;

/** A time in which turns ran on one window, under one that was declared. */
export interface WindowPeriod {
  from: string;
  /** The time of its last turn. */
  to: string;
  declared: number | null;
  runtime: number | null;
  mismatched: boolean;
  turns: number;
}

/** The latest periods of one row, oldest first. Those of different instances can overlap. */
export function listPeriods(cells: readonly JudgedCell[]): WindowPeriod[] {
  const joined: Pick<JudgedCell, "first_ts" | "last_ts" | "declared" | "runtime" | "mismatched" | "turns">[] = [];
  const open = new Map<string, (typeof joined)[number]>();
  for (const cell of cells.toSorted((a, b) => a.first_ts - b.first_ts)) {
    const { first_ts, last_ts, declared, runtime, mismatched, turns } = cell;
    const key = `${declared} ${runtime}`;
    const alike = open.get(key);
    if (alike && (alike === joined.at(-1) || alike.last_ts >= first_ts)) {
      alike.last_ts = Math.max(alike.last_ts, last_ts);
      alike.turns += turns;
    } else {
      const period = { first_ts, last_ts, declared, runtime, mismatched, turns };
      joined.push(period);
      open.set(key, period);
    }
  }
  return joined
    .slice(-MOST_PERIODS)
    .map(({ first_ts, last_ts, ...rest }) => ({ from: iso(first_ts), to: iso(last_ts), ...rest }));
}

/** For each release and declared window, the first start that the row's turns ran under. Oldest first. */
export function listStarts(cells: readonly JudgedCell[]): { ts: string; version: string | null }[] {
  const firsts = new Map<string, { ts: number; version: string }>();
  for (const { startup } of cells) {
    const key = `${startup?.context_window} ${startup?.version}`;
    if (startup && startup.ts < (firsts.get(key)?.ts ?? Number.POSITIVE_INFINITY)) firsts.set(key, startup);
  }
  const inOrder = [...firsts.values()].sort((a, b) => a.ts - b.ts).slice(-MOST_PERIODS);
  return inOrder.map(({ ts, version }) => ({ ts: iso(ts), version: version || null }));
}
