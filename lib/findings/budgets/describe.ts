import type { PlaceCell, SpendCell } from "@/lib/queries/budget-spend";
import { tidy } from "@/lib/queries/priced";
import type { BudgetFields } from "@/lib/settings/budgets";
import { dollars, percent } from "@/lib/text/figures";
import { costText, gapsText, isFloor } from "@/lib/text/spend";
import { DAY, floorTo, HOUR, MINUTE } from "@/lib/time/units";
import { type Detection, nameOf } from "../detection";
import { barsEvidence } from "../evidence";
import { groupsOf, sumOf } from "../rates";
import { type Account, addUpSpend, type Breach, cellsDuring } from "./judge";
import { splitFilters } from "./scope";
import { namePeriod, nameTurns, PERIOD_ADJECTIVES } from "./wording";

/** A budget, and what tells its finding from any other. */
export interface JudgedBudget extends BudgetFields, Pick<Detection, "kind" | "variant"> {
  /** What to do about it, and where it is set. */
  remedy: string;
}

export interface Breached {
  budget: JudgedBudget;
  account: Account;
  breach: Breach;
}

/** The finer reads that only a breach needs, of its own budget's turns. */
export interface Details {
  /** Those of the hour in which it was passed. */
  minutes: readonly SpendCell[];
  /** By the day. */
  places: readonly PlaceCell[];
}

/** The start of the minute in which spend passed the budget. */
function findPassing({ usd, period, cells }: Account, hour: number, minutes: readonly SpendCell[]): number {
  let spent = sumOf(cellsDuring(cells, { from: period.from, to: hour }), (cell) => cell.dollars);
  const passing = cellsDuring(minutes, { from: hour, to: hour + HOUR }).find((minute) => {
    spent += minute.dollars;
    return tidy(spent) > usd;
  });
  return passing?.start ?? hour;
}

function nameLargestPart(places: readonly PlaceCell[]): string | undefined {
  const [largest, next] = groupsOf(places, ({ service, route }) => [service, route])
    .map((cells) => ({ name: nameOf(cells[0]), usd: sumOf(cells, (cell) => cell.dollars) }))
    .sort((a, b) => b.usd - a.usd || (a.name < b.name ? -1 : 1));
  return largest && next && `The largest part is ${largest.name}, at ${dollars(largest.usd)}.`;
}

function listPlaces(cells: readonly PlaceCell[]): Detection["places"] {
  return groupsOf(cells, ({ key }) => key).map(([{ key, env, service, route, model }]) => {
    return { key, place: { env, service, route, model } };
  });
}

/** A warning and the passing that follows it are one episode, so that its alert gets worse and does not end in between. */
export function describeBreach({ budget, account, breach }: Breached, { minutes, places }: Details): Detection {
  const { period, usd } = account;
  const { passedIn, to: resolvedAt } = breach;
  const sofar = { from: period.from, to: resolvedAt ?? period.to };
  const cells = cellsDuring(account.cells, sofar);
  const spent = addUpSpend(cells);
  const passedAt = passedIn === null ? null : findPassing(account, passedIn, minutes);
  const wasWarnedOf = passedIn !== breach.from;
  const firstSeen = wasWarnedOf ? breach.from : (passedAt ?? breach.from);
  const lastSeen = Math.max(firstSeen, cells.at(-1)?.last_ts ?? 0);

  const forecast = resolvedAt === null ? breach.forecast : breach.highestForecast;
  const heading = `${resolvedAt === null ? "are" : "were"} heading for ${costText({ ...spent, cost_usd: forecast })}`;
  const title = [
    nameTurns(budget.filters),
    passedAt === null ? heading : `cost ${costText(spent)}`,
    `${namePeriod(budget.period, period)}, past the ${PERIOD_ADJECTIVES[budget.period]} budget of ${dollars(usd)}.`,
  ];
  const advice = [
    passedAt === null && resolvedAt === null && `So far ${percent((spent.cost_usd ?? 0) / usd)} of it is spent.`,
    budget.remedy,
    (passedAt !== null || resolvedAt === null) && nameLargestPart(cellsDuring(places, period)),
    isFloor(spent) && `The true cost is higher, with ${gapsText(spent, "turn")}.`,
  ];
  return {
    kind: budget.kind,
    variant: budget.variant,
    ...splitFilters(budget.filters),
    places: listPlaces(cellsDuring(places, { from: floorTo(firstSeen, DAY), to: sofar.to })),
    spans: [{ from: firstSeen, to: floorTo(lastSeen, MINUTE) + MINUTE }],
    firstSeen,
    lastSeen,
    began: passedAt ?? firstSeen,
    reopened: false,
    resolvedAt,
    outcomes: [],
    severity: passedAt === null ? "warning" : "critical",
    title: title.join(" "),
    advice: advice.filter(Boolean).join(" "),
    evidence: barsEvidence(`Spend ${namePeriod(budget.period, period)}`, "dollars", [
      ["Budget", usd],
      ["Spent", spent.cost_usd, passedAt !== null],
      ["Forecast", passedAt === null ? forecast : null, true],
    ]),
    turnCount: { among: "turns" },
    // After a warning its turns begin before the budget ran out, and the extra dollars are not theirs alike.
    impact: wasWarnedOf ? undefined : { cost_usd: tidy((spent.cost_usd ?? 0) - usd), cost_is: "extra" },
  };
}
