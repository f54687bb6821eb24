import { liesWithin } from "@/lib/findings/budgets/scope";
import { type Budget, changeBudget, listBudgets, removeBudget } from "@/lib/settings/budgets";
import type { Settings } from "@/lib/settings/settings";
import { digestOf, type Subject } from "@/lib/store/erase";

/** A user who is erased from one service stays in the budgets that take in another. */
export async function findBudgetsNaming(settings: Settings, { digest, service }: Subject): Promise<Budget[]> {
  return (await listBudgets(settings)).filter(
    ({ filters }) =>
      filters.user?.some((user) => digestOf(user) === digest) &&
      liesWithin(filters, service === null ? {} : { service: [service] }),
  );
}

/** Takes a user out of every filter. A budget that was theirs alone goes too, since without them it would take everyone. */
export async function eraseFromBudgets(settings: Settings, subject: Subject): Promise<void> {
  for (const { id, filters } of await findBudgetsNaming(settings, subject)) {
    const user = filters.user?.filter((each) => digestOf(each) !== subject.digest) ?? [];
    if (user.length === 0) await removeBudget(settings, id);
    else await changeBudget(settings, id, { filters: { ...filters, user } });
  }
}
