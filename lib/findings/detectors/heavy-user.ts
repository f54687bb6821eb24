import { readSpend, SPEND } from "@/lib/queries/findings/spending";
import { PAST, type Timeline } from "@/lib/queries/findings/timeline";
import { findLargeUsers, readUsersPast, type UsersPast } from "@/lib/queries/findings/user-spend";
import { dollars, percent } from "@/lib/text/figures";
import { duration } from "@/lib/text/times";
import { HOUR, type Span } from "@/lib/time/units";
import { type Detection, filtersOf } from "../detection";
import { barsEvidence } from "../evidence";
import type { Facts } from "../facts";
import type { Stretch } from "../history";
import { sum } from "../rates";
import { byHour, hourStart, readSpending, type ServiceSpending, toHourly } from "../spend/hours";
import { findRises, type Rise } from "../spend/rises";
import {
  findBestRun,
  findCalmHour,
  markRelapses,
  readEdges,
  type SpendStretch,
  toTiming,
  trimSlices,
} from "../spend/timing";
import { median } from "../spend/usual";
import { type Thresholds, thresholdsFor } from "../thresholds";
import { gradeLoss } from "./spend-rise";

/** A share is new if it is this many times both the user's own earlier one and an even share among all users. */
const TIMES_EARLIER_SHARE = 3;

/** Someone is the largest on any day. A heavy user spends this many times what that one does in an hour. */
const TIMES_LARGEST_HOUR = 2;

/** A minute is part of the episode if the user spends this part of their average in it. */
const PART_OF_PACE = 1 / 10;

/** The hours of a rise in which one user had a large share. `series` is the user's own. */
interface Large extends SpendStretch {
  user: string;
  usd: number;
  /** Of all users. */
  totalUsd: number;
}

interface Inquiry {
  facts: Facts;
  hours: Timeline;
  service: ServiceSpending;
  thresholds: Thresholds;
}

function spanHours(hours: Timeline, { first, last }: Stretch): Span {
  return { from: hourStart(hours, first), to: hourStart(hours, last + 1) };
}

async function measureUser({ facts, hours, service, thresholds }: Inquiry, rise: Rise, user: string): Promise<Large[]> {
  const filters = { ...hours.filters, ...filtersOf(service.where), user: [user] };
  const scope = { ...spanHours(hours, rise), filters };
  const routes = await readSpend(facts.data, { scope, starts: hours.starts, figures: SPEND });
  const series = toHourly(hours, service.where, routes, "free");
  const beyondShare = series.usd.map((usd, hour) => usd - thresholds.heavy_user_share * (rise.series.usd[hour] ?? 0));
  const run = findBestRun(beyondShare.slice(rise.first, rise.last + 1));
  const [first, last] = [rise.first + run.first, rise.first + run.last];
  const [usd, totalUsd] = [sum(series.usd, first, last), sum(rise.series.usd, first, last)];
  const isLarge =
    usd >= Math.max(thresholds.heavy_user_share * totalUsd, thresholds.heavy_user_usd) &&
    sum(series.firsts, first, last) >= thresholds.least_turns;
  return isLarge ? [{ user, series, first, last, usd, totalUsd }] : [];
}

function isNew({ usd, totalUsd }: Large, earlierShare: number, { users, days }: UsersPast): boolean {
  return (
    usd / totalUsd >= TIMES_EARLIER_SHARE * Math.max(earlierShare, 1 / users) &&
    usd >= TIMES_LARGEST_HOUR * median(days.map((day) => day.largest_usd))
  );
}

/** The id is in `narrowedTo` and in no sentence, so that it reaches no alert, incident or log. */
async function describeUser(inquiry: Inquiry, large: Large, earlierShare: number): Promise<Detection> {
  const { facts, hours, service, thresholds } = inquiry;
  const { user, usd, totalUsd, first, last } = large;
  const slice = await readEdges(facts, [large], { user: [user] });
  const length = (last - first + 1) * HOUR;
  const timed = trimSlices(slice(large), ({ from, to }) => (PART_OF_PACE * usd * (to - from)) / length);
  return {
    ...toTiming(timed, findCalmHour(hours, service.routes, last, facts.now)),
    kind: "heavy_user",
    variant: user,
    where: service.where,
    narrowedTo: { billing: ["free"], user: [user] },
    outcomes: [],
    severity: gradeLoss(usd, thresholds),
    title: `One user took ${percent(usd / totalUsd)} of the free spend on ${service.where.service} within ${duration(length)}: ${dollars(usd)} of ${dollars(totalUsd)}.`,
    advice: `Look at their turns for a script or a loop, and limit free turns per user. On a usual day they took ${percent(earlierShare)}.`,
    evidence: barsEvidence("Free spend in those hours", "dollars", [
      ["This user", usd, true],
      ["All others", Math.max(0, totalUsd - usd)],
    ]),
    turnCount: { among: "turns" },
  };
}

/** Raw rows are read only here: those of the rise, and of the week before only if someone is large in it. */
async function findInRise(inquiry: Inquiry, rise: Rise): Promise<Detection[]> {
  const { facts, hours, service, thresholds } = inquiry;
  const span = spanHours(hours, rise);
  const filters = { ...hours.filters, ...filtersOf(service.where), billing: ["free"] };
  // They may come from a sample, which can understate a share.
  const suspects = await findLargeUsers(facts.data, { ...span, filters }, thresholds.heavy_user_share / 2);
  const large = (await Promise.all(suspects.map((user) => measureUser(inquiry, rise, user)))).flat();
  if (large.length === 0) return [];
  const users = large.map(({ user }) => user);
  const past = await readUsersPast(facts.data, { from: span.from - PAST, to: span.from, filters }, users);
  const found = large.flatMap((each, index) => {
    const earlierShare = median(past.days.map(({ shares }) => shares[index] ?? 0));
    return isNew(each, earlierShare, past) ? describeUser(inquiry, each, earlierShare) : [];
  });
  return Promise.all(found);
}

/** One user newly takes a large share of a service's free spend. */
export async function heavyUser(facts: Facts): Promise<Detection[]> {
  const { hours, services } = await facts.read(readSpending);
  // Among the turns of one user or session, a share says nothing.
  if (hours.filters.user || hours.filters.session) return [];
  const found: Detection[] = [];
  for (const service of services) {
    const thresholds = thresholdsFor(facts.thresholds, service.where.service);
    // This is how far a newcomer with that share lifts the total.
    const factor = 1 / (1 - thresholds.heavy_user_share);
    const rule = { factor, serious: { factor, usd: thresholds.heavy_user_usd / 2 } };
    const series = toHourly(hours, service.where, service.routes, "free");
    for (const rise of findRises(hours, series, rule, byHour(hours, service.routes, "all_last_ts"))) {
      found.push(...(await findInRise({ facts, hours, service, thresholds }, rise)));
    }
  }
  return markRelapses(found, ({ where, variant }) => [where, variant]);
}
