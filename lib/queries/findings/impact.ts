import { type Filters, filtersCovering } from "@/lib/records/dimensions";
import { TOTALS } from "@/lib/store/rollups/definitions";
import { rowsOf } from "@/lib/store/rollups/rows";
import { FAULTS, SITE } from "@/lib/store/rollups/symptoms";
import { nodesOf } from "@/lib/store/span-tree";
import { columns, type Sql, sql } from "@/lib/store/sql";
import { HOUR, type Span } from "@/lib/time/units";
import type { Dataset } from "../dataset";
import { DOLLARS, dayOf, IS_PARTIAL, IS_UNPRICED, PRICED_BY, PRICED_SUMS, priced } from "../priced";
import { IS_UNDELIVERED, withRetries } from "../retried";
import { CAUSE_COLUMNS, type Cause, type CauseLimits, causeOf } from "./faults";
import { SITE_FIELDS, type SiteKey } from "./pulse";
import { hull, union } from "./spans";

/** Turns that went wrong, which are quick to read. */
export interface AmongFaults {
  among: "faults";
  causes?: readonly Cause[];
  undelivered?: boolean;
}

/** Any turns, read raw. */
export interface AmongTurns {
  among: "turns";
  context_window?: number;
  output_tokens?: number;
  uncapped?: boolean;
}

export type Claim<Among> = Among & {
  sites: readonly SiteKey[];
  spans: readonly Span[];
  /** Of outcome, billing and purpose and, among all turns, of provider and version. */
  filters: Filters;
};

export interface Toll {
  turns: number;
  users: number;
  dollars: number;
  unpriced: number;
  /** Turns whose cost is a lower bound. */
  partial?: number;
  /** Only the latest of its turns were read. */
  onlyLatest?: boolean;
}

const NO_TOLL: Toll = { turns: 0, users: 0, dollars: 0, unpriced: 0 };

const CLAIM_COLUMNS = `claim UInt32, claimed_site UInt64, since Int64, before Int64,
  outcomes Array(String), billings Array(String), purposes Array(String), providers Array(String), versions Array(String),
  causes Array(String), only_undelivered Bool, claimed_window UInt32, claimed_output UInt32, only_uncapped Bool`;

type AnyClaim = Claim<Partial<Omit<AmongFaults, "among"> & Omit<AmongTurns, "among">>>;

/** An empty list, or a 0, asks for nothing. */
function claimsTable(claims: readonly AnyClaim[]): Sql {
  const lines = claims.flatMap(({ sites, spans, filters, ...claim }, index) => {
    const lists = [filters.outcome, filters.billing, filters.purpose, filters.provider, filters.version, claim.causes];
    const rest = [
      claim.undelivered ?? false,
      claim.context_window ?? 0,
      claim.output_tokens ?? 0,
      claim.uncapped ?? false,
    ];
    return sites.flatMap(({ key }) =>
      spans.map(({ from, to }) => JSON.stringify([index, key, from, to, ...lists.map((list) => list ?? []), ...rest])),
    );
  });
  return sql`format(JSONCompactEachRow, ${CLAIM_COLUMNS}, ${`${lines.join("\n")}\n`})`;
}

const allows = (list: Sql, value: Sql): Sql => sql`(empty(${list}) OR has(${list}, ${value}))`;

/** One pass answers every claim: a row is repeated for each that it meets. */
async function tolls(data: Dataset, claims: readonly AnyClaim[], rows: Sql, meets: Sql): Promise<Toll[]> {
  const claimed = sql`(
    SELECT claim, ${dayOf(sql`time`)} AS day, user_hash, ${columns([...PRICED_BY, ...PRICED_SUMS])}
    FROM ${rows} AS candidates JOIN ${claimsTable(claims)} AS claims ON site = claimed_site
    WHERE time >= since AND time < before AND ${allows(sql`outcomes`, sql`outcome`)}
      AND ${allows(sql`billings`, sql`billing`)} AND ${allows(sql`purposes`, sql`purpose`)} AND ${meets})`;
  const answer = await data.engine.query<Toll & { claim: number }>(sql`
    SELECT claim, sum(turns) AS turns, uniqExactIf(user_hash, user_hash != 0) AS users,
      sum(${DOLLARS}) AS dollars, sumIf(turns, ${IS_UNPRICED}) AS unpriced, sumIf(turns, ${IS_PARTIAL}) AS partial
    FROM ${priced(data, hull(claims.flatMap((claim) => claim.spans)), claimed)} GROUP BY claim`);
  const found = new Map(answer.data.map(({ claim, ...toll }) => [claim, toll]));
  return claims.map((_, claim) => found.get(claim) ?? NO_TOLL);
}

const COUNTED = [...PRICED_BY, ...PRICED_SUMS, "outcome", "billing", "purpose"];

export async function faultTolls(
  data: Dataset,
  filters: Filters,
  claims: readonly Claim<AmongFaults>[],
  limits: CauseLimits,
): Promise<Toll[]> {
  if (claims.length === 0) return [];
  const names = new Set([...COUNTED, ...CAUSE_COLUMNS, "site", "time", "request", "attempt", "user_hash"]);
  const faults = rowsOf(data, FAULTS, { spans: union(claims.flatMap((claim) => claim.spans)), filters }, [...names]);
  const retried = claims.some((claim) => claim.undelivered);
  const rows = sql`(
    SELECT *, ${causeOf(limits)} AS cause, ${retried ? IS_UNDELIVERED : false} AS undelivered
    FROM ${retried ? withRetries(data, faults) : faults})`;
  return tolls(data, claims, rows, sql`${allows(sql`causes`, sql`cause`)} AND undelivered >= only_undelivered`);
}

/** No rollup can count users, and a raw read of more turns than this would hold up every finding. */
const MOST_RAW_TURNS = 1_000_000;

/** From when on the spans hold no more than that. */
function earliestAffordable({ days }: Dataset, spans: readonly Span[]): number {
  const hours = spans.flatMap((span) => nodesOf(days, HOUR, span));
  let rows = 0;
  for (const hour of [...new Set(hours)].reverse()) {
    if (rows >= MOST_RAW_TURNS) return hour.to;
    rows += hour.rows;
  }
  return 0;
}

export async function turnTolls(data: Dataset, among: Filters, claims: readonly Claim<AmongTurns>[]): Promise<Toll[]> {
  if (claims.length === 0) return [];
  const all = union(claims.flatMap((claim) => claim.spans));
  const since = earliestAffordable(data, all);
  const spans = all.filter(({ to }) => to > since).map(({ from, to }) => ({ from: Math.max(from, since), to }));
  const sites = claims.flatMap((claim) => claim.sites).map(({ site }) => site);
  const filters = { ...among, ...filtersCovering(sites, SITE_FIELDS) };
  const names = new Set([
    ...COUNTED,
    ...SITE_FIELDS,
    "version",
    "judged",
    "context_window",
    "output_tokens",
    "max_output_tokens",
  ]);
  // No rollup keeps users, so grouping by them reads raw rows, with their own time and every stored column.
  const raw = rowsOf(data, TOTALS, { spans, filters }, [...names], { groupBy: ["user"] });
  const rows = sql`(SELECT *, ${SITE} AS site, at AS time, if(g0 = '', 0, cityHash64(g0)) AS user_hash FROM ${raw})`;
  const meets = sql`${allows(sql`providers`, sql`provider`)} AND ${allows(sql`versions`, sql`version`)}
    AND (claimed_window = 0 OR context_window = claimed_window) AND (claimed_output = 0 OR output_tokens = claimed_output)
    AND (judged AND max_output_tokens IS NULL) >= only_uncapped`;
  const counted = await tolls(data, claims, rows, meets);
  return counted.map((toll, index) => ({ ...toll, onlyLatest: claims[index]?.spans.some(({ from }) => from < since) }));
}
