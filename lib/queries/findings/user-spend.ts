import type { Filters } from "@/lib/records/dimensions";
import { TOTALS } from "@/lib/store/rollups/definitions";
import { merged } from "@/lib/store/rollups/rollup";
import { rowsOf } from "@/lib/store/rollups/rows";
import { nodesOf } from "@/lib/store/span-tree";
import { aliased, columns, type Sql, sql } from "@/lib/store/sql";
import { DAY, HOUR, type Span } from "@/lib/time/units";
import type { Dataset, Selection } from "../dataset";
import { DOLLARS, dayOf, PRICED_BY, PRICED_SUMS, priced } from "../priced";
import { hull } from "./spans";

// No rollup of spend knows users, so these read raw rows: all of them where they are few, and otherwise a sample.

const MOST_ROWS = { ofRise: 300_000, ofPastDay: 100_000 };
const SLICES = 24;
const MOST_SUSPECTS = 5;

/** Evenly spaced slices of a span, which hold about `rows` stored rows in all. */
export function sampleSpan({ days }: Pick<Dataset, "days">, span: Span, rows: number): Span[] {
  const stored = nodesOf(days, HOUR, span).reduce((total, hour) => total + hour.rows, 0);
  if (stored <= rows) return [span];
  const step = (span.to - span.from) / SLICES;
  return Array.from({ length: SLICES }, (_, slice) => {
    const from = Math.floor(span.from + slice * step);
    return { from, to: from + Math.ceil((step * rows) / stored) };
  });
}

/** A subquery of what each user spent in each hour. */
function userHours(data: Dataset, spans: readonly Span[], filters: Filters): Sql {
  const rows = rowsOf(data, TOTALS, { spans, filters }, [...PRICED_BY, ...PRICED_SUMS], { groupBy: ["user"] });
  const alike = sql`(
    SELECT g0 AS user, ${columns(PRICED_BY)}, intDiv(at, ${HOUR}) * ${HOUR} AS hour, ${dayOf(sql`at`)} AS day,
      ${aliased(merged(TOTALS, PRICED_SUMS))}
    FROM ${rows} GROUP BY user, ${columns(PRICED_BY)}, hour, day)`;
  return sql`(SELECT user, hour, sum(${DOLLARS}) AS usd FROM ${priced(data, hull(spans), alike)} GROUP BY user, hour)`;
}

/** The few users who seem to take at least `share` of some hour's spend, dearest first. */
export async function findLargeUsers(data: Dataset, selection: Selection, share: number): Promise<string[]> {
  const hours = userHours(data, sampleSpan(data, selection, MOST_ROWS.ofRise), selection.filters);
  const answer = await data.engine.query<{ user: string }>(sql`
    SELECT user FROM (SELECT user, usd, sum(usd) OVER (PARTITION BY hour) AS total FROM ${hours})
    WHERE user != '' AND usd > 0 AND usd >= total * ${share}
    GROUP BY user ORDER BY sum(usd) DESC, user LIMIT ${MOST_SUSPECTS}`);
  return answer.data.map(({ user }) => user);
}

export interface UsersPast {
  /** How many users spent anything. */
  users: number;
  /** For each day with spend: the most that anyone spent in an hour, and the share of each user who was asked about. */
  days: { largest_usd: number; shares: number[] }[];
}

/** Over a span of whole days, which need not begin at midnight. */
export async function readUsersPast(data: Dataset, selection: Selection, asked: readonly string[]): Promise<UsersPast> {
  const { from, to, filters } = selection;
  const spans = Array.from({ length: (to - from) / DAY }, (_, day) => from + day * DAY).flatMap((start) =>
    sampleSpan(data, { from: start, to: start + DAY }, MOST_ROWS.ofPastDay),
  );
  const shares = asked.map((user) => sql`sumIf(usd, user = ${user}) / sum(usd)`);
  const answer = await data.engine.query<UsersPast["days"][number] & { users: number }>(sql`
    SELECT uniqExactIf(user, user != '') AS users, maxIf(usd, user != '') AS largest_usd, ${shares} AS shares
    FROM ${userHours(data, spans, filters)} WHERE usd > 0 GROUP BY intDiv(hour - ${from}, ${DAY}) WITH TOTALS`);
  return { users: answer.totals?.users ?? 0, days: answer.data };
}
