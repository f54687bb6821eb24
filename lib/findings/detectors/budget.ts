import { readSpendCells, type SpendCell } from "@/lib/queries/budget-spend";
import { hull, intersection } from "@/lib/queries/findings/spans";
import type { Filters } from "@/lib/records/dimensions";
import type { Period } from "@/lib/settings/budgets";
import { DAY, HOUR, MINUTE } from "@/lib/time/units";
import { type Breached, describeBreach, type JudgedBudget } from "../budgets/describe";
import { FORECAST_PAST } from "../budgets/forecast";
import { findHorizon, hasFreeBudget } from "../budgets/inputs";
import { findBreaches } from "../budgets/judge";
import { listPeriods } from "../budgets/periods";
import { liesWithin } from "../budgets/scope";
import type { Detection } from "../detection";
import type { Facts } from "../facts";
import { pickAcrossPlaces } from "../finding-turns";
import { markRelapses } from "../spend/timing";
import { thresholdsFor } from "../thresholds";

/** Budgets whose turns are read together: one alone, or one for each service. */
interface Budgets {
  filters: Filters;
  period: Period;
  by: "nothing" | "service";
  /** The service is undefined where the turns are not split. */
  budgetFor(service: string | undefined): JudgedBudget | undefined;
}

async function describeAll(facts: Facts, { filters, by }: Budgets, all: readonly Breached[]): Promise<Detection[]> {
  if (all.length === 0) return [];
  const { data, selection } = facts;
  const hours = all.flatMap(({ breach: { passedIn: from } }) => (from === null ? [] : { from, to: from + HOUR }));
  const known = { from: 0, to: findHorizon(data, selection) };
  const days = all.map(({ account }) => intersection(account.period, known));
  const [minutes, places] = await Promise.all([
    readSpendCells(data, { filters, step: MINUTE, spans: hours, by }),
    readSpendCells(data, { filters, step: DAY, spans: days, by: "place" }),
  ]);
  const nameOwner = ({ service }: SpendCell): string | undefined => (by === "service" ? service : undefined);
  const [minutesOf, placesOf] = [Map.groupBy(minutes, nameOwner), Map.groupBy(places, nameOwner)];
  const found = all.map((breached) => {
    const owner = breached.account.cells[0]?.service;
    return describeBreach(breached, { minutes: minutesOf.get(owner) ?? [], places: placesOf.get(owner) ?? [] });
  });
  return markRelapses(found, ({ where }) => where);
}

/** Each day or month that the week touches is judged from its own start, however long before the week that is. */
async function judge(facts: Facts, budgets: Budgets): Promise<Detection[]> {
  const { data, selection, now } = facts;
  const { filters, by } = budgets;
  // Among one version's or one user's turns, a wider budget would be held to only a part of its spend.
  if (!liesWithin(filters, pickAcrossPlaces(selection.filters))) return [];
  const periods = listPeriods(budgets.period, selection);
  const horizon = findHorizon(data, selection);
  const spans = [{ from: hull(periods).from - FORECAST_PAST, to: horizon }];
  const hours = await readSpendCells(data, { filters, step: HOUR, spans, by });
  const breached = [...Map.groupBy(hours, ({ service }) => service)].flatMap(([service, cells]) => {
    const budget = budgets.budgetFor(service);
    if (!budget) return [];
    return periods.flatMap((period) => {
      const account = { usd: budget.usd, period, cells };
      return findBreaches(account, horizon, now).map((breach) => ({ budget, account, breach }));
    });
  });
  return describeAll(facts, budgets, breached);
}

/** Some turns are clearly going to cost more in a UTC day or month than their budget, or already do. */
export async function budget(facts: Facts): Promise<Detection[]> {
  const found: Detection[] = [];
  const remedy = "Limit these turns, or raise the budget in Cost › Budgets.";
  // One at a time, so that a hundred budgets do not crowd out the other detectors' reads.
  for (const { id, ...fields } of facts.budgets) {
    const judged: JudgedBudget = { ...fields, kind: "budget", variant: id, remedy };
    found.push(...(await judge(facts, { ...fields, by: "nothing", budgetFor: () => judged })));
  }
  return found;
}

/** The same for the threshold that gives each service a daily budget for its free turns. */
export async function freeBudget(facts: Facts): Promise<Detection[]> {
  if (!hasFreeBudget(facts.thresholds)) return [];
  const { general, services } = facts.thresholds;
  const filters = { billing: ["free"], ...(general.free_daily_budget_usd === 0 && { service: Object.keys(services) }) };
  const remedy = "Limit free turns, or raise the budget in Settings.";
  function budgetFor(service = ""): JudgedBudget | undefined {
    const usd = thresholdsFor(facts.thresholds, service).free_daily_budget_usd;
    const own = { ...filters, service: [service] };
    if (usd === 0) return undefined;
    return { filters: own, period: "day", usd, kind: "free_cost_rise", variant: "budget", remedy };
  }
  return judge(facts, { filters, period: "day", by: "service", budgetFor });
}
