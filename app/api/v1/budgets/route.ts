import { NEW_BUDGET } from "@/lib/budgets/input";
import { readStatuses } from "@/lib/budgets/status";
import { readVisibility } from "@/lib/budgets/visible";
import { describeBudget } from "@/lib/findings/budgets/wording";
import { readJson } from "@/lib/http/body";
import { route } from "@/lib/http/route";
import { datasetOf } from "@/lib/server/app";
import { addBudget, listBudgets } from "@/lib/settings/budgets";

export const GET = route("read_service", async ({ app, query }) => {
  const isVisible = readVisibility(query);
  const budgets = (await listBudgets(app.settings)).filter(isVisible);
  return { budgets: await readStatuses(app.settings, await datasetOf(app), budgets, Date.now()) };
});

export const POST = route("admin", async ({ app, request, changed }) => {
  const budget = await addBudget(app.settings, await readJson(request, NEW_BUDGET));
  changed(`Added a budget of ${describeBudget(budget)}`);
  return budget;
});
