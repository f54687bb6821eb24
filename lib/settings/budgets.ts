import { Failure } from "@/lib/failure";
import type { Filters } from "@/lib/records/dimensions";
import type { Budget as BudgetRow } from "./generated/client";
import type { Settings } from "./settings";

export const PERIODS = ["day", "month"] as const;
export type Period = (typeof PERIODS)[number];

const MOST_BUDGETS = 100;

/** The most that the turns which pass `filters` should cost in each UTC day or month. */
export interface BudgetFields {
  filters: Filters;
  period: Period;
  usd: number;
}

export interface Budget extends BudgetFields {
  id: string;
}

function toBudget({ id, filters, period, usd }: BudgetRow): Budget {
  return { id, filters: JSON.parse(filters), period: period as Period, usd };
}

/** Oldest first. */
export async function listBudgets(settings: Settings): Promise<Budget[]> {
  return (await settings.budget.findMany({ orderBy: [{ createdAt: "asc" }, { id: "asc" }] })).map(toBudget);
}

/** One that the caller may not see is answered like one that is not there. */
export async function findBudget(
  settings: Settings,
  id: string,
  isVisible: (budget: Budget) => boolean = () => true,
): Promise<Budget> {
  const budget = (await listBudgets(settings)).find((each) => each.id === id);
  if (!budget || !isVisible(budget)) throw new Failure(404, "There is no such budget.");
  return budget;
}

export async function addBudget(settings: Settings, fields: BudgetFields): Promise<Budget> {
  if ((await settings.budget.count()) >= MOST_BUDGETS) {
    throw new Failure(409, `There are ${MOST_BUDGETS} budgets already. Remove one first.`);
  }
  return toBudget(await settings.budget.create({ data: { ...fields, filters: JSON.stringify(fields.filters) } }));
}

/** Writes only what is given, so that two people who change different fields do not undo each other. */
export async function changeBudget(settings: Settings, id: string, changes: Partial<BudgetFields>): Promise<Budget> {
  const data = { ...changes, filters: changes.filters && JSON.stringify(changes.filters) };
  await settings.budget.updateMany({ where: { id }, data });
  return findBudget(settings, id);
}

export async function removeBudget(settings: Settings, id: string): Promise<void> {
  await settings.budget.deleteMany({ where: { id } });
}
