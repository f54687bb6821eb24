import { BUDGET_CHANGES } from "@/lib/budgets/input";
import { readStatuses } from "@/lib/budgets/status";
import { readVisibility } from "@/lib/budgets/visible";
import { describeBudget } from "@/lib/findings/budgets/wording";
import { readJson } from "@/lib/http/body";
import { route } from "@/lib/http/route";
import { datasetOf } from "@/lib/server/app";
import { changeBudget, findBudget, removeBudget } from "@/lib/settings/budgets";

export const GET = route<{ id: string }>("read_service", async ({ app, query, params: { id } }) => {
  const budget = await findBudget(app.settings, id, readVisibility(query));
  const [status = budget] = await readStatuses(app.settings, await datasetOf(app), [budget], Date.now());
  return status;
});

export const PATCH = route<{ id: string }>("admin", async ({ app, request, params: { id }, changed }) => {
  const before = await findBudget(app.settings, id);
  const after = await changeBudget(app.settings, id, await readJson(request, BUDGET_CHANGES));
  changed(`Changed the budget of ${describeBudget(before)} to ${describeBudget(after)}`);
  return after;
});

export const DELETE = route<{ id: string }>("admin", async ({ app, params: { id }, changed }) => {
  const budget = await findBudget(app.settings, id);
  await removeBudget(app.settings, id);
  changed(`Removed the budget of ${describeBudget(budget)}`);
  return { id };
});
