import { parseTimestamp } from "@/lib/time/timestamp";
import { DAY } from "@/lib/time/units";
import type { Draft } from "./fields";
import { firstIssue, type ReadContext, Rejection, readTime } from "./read-record";
import { SCHEMAS } from "./schemas";
import type { DailyTotal } from "./types";
import { describeValue } from "./values";

/** The midnight that a date stands for. A provider's days are UTC, whatever zone the request names. */
export function readUtcDay(value: unknown): number | undefined {
  const time = parseTimestamp(value, (wall) => wall);
  return time !== undefined && time % DAY === 0 ? time : undefined;
}

/** Checks a draft of a daily total. One that names no service has "" for it, and covers them all. */
export function readDailyTotal(draft: Draft, context: ReadContext): DailyTotal | Rejection {
  if (draft.ts === undefined) return new Rejection("ts", "a daily total needs its day, such as 2026-11-02");
  const day = readUtcDay(draft.ts);
  if (day === undefined) {
    return new Rejection("ts", `expected a whole UTC day, such as 2026-11-02, got ${describeValue(draft.ts)}`);
  }
  const ts = readTime(day, context);
  if (ts instanceof Rejection) return ts;
  const checked = SCHEMAS.daily_total.safeParse(draft);
  if (!checked.success) return firstIssue(checked.error);

  const { id = "", service = "", provider, cost_usd, ...fields } = checked.data;
  if (cost_usd === undefined) return new Rejection("cost_usd", "a daily total needs the amount that was billed");
  if (provider === undefined) {
    return new Rejection("provider", "a daily total needs a provider: add one, such as with --set provider=openai");
  }
  return { ...fields, type: "daily_total", ts, id, service, provider: provider.toLowerCase(), cost_usd };
}
