import type { ReactNode } from "react";
import { Card } from "@/components/ui/card";
import { TextLink } from "@/components/ui/link";
import type { Visit } from "@/components/view/visit";
import { may } from "@/lib/auth/roles";
import { BUDGET_STATES, type BudgetStatus, readStatuses } from "@/lib/budgets/status";
import { hasFreeBudget } from "@/lib/findings/budgets/inputs";
import { readThresholds } from "@/lib/findings/thresholds";
import { datasetOf } from "@/lib/server/app";
import { listBudgets } from "@/lib/settings/budgets";
import { BudgetCard } from "./budget-card";
import { BudgetForm } from "./budget-form";
import { BudgetList } from "./budget-list";
import { BudgetsVerdict } from "./verdict";

function worstFirst(a: BudgetStatus, b: BudgetStatus): number {
  const strain = ({ forecast_usd, spent, usd }: BudgetStatus): number => (forecast_usd ?? spent.cost_usd ?? 0) / usd;
  return BUDGET_STATES.indexOf(a.state) - BUDGET_STATES.indexOf(b.state) || strain(b) - strain(a);
}

export async function BudgetsView({ visit }: { visit: Visit }): Promise<ReactNode> {
  const { app, caller, query } = visit;
  const { settings } = app;
  const [data, budgets, thresholds] = await Promise.all([
    datasetOf(app),
    listBudgets(settings),
    readThresholds(settings),
  ]);
  const statuses = (await readStatuses(settings, data, budgets, Date.now())).sort(worstFirst);
  const charted = statuses.find(({ id }) => id === query.get("budget")) ?? statuses[0];
  const isAdmin = may(caller, "admin");
  return (
    <>
      <BudgetsVerdict statuses={statuses} isAdmin={isAdmin} />
      {charted && <BudgetCard status={charted} />}
      {charted && (
        <Card title="All budgets" note="A forecast repeats the last week, without its one spike.">
          <BudgetList visit={visit} statuses={statuses} />
        </Card>
      )}
      {hasFreeBudget(thresholds) && (
        <p className="px-1 text-muted">
          Free turns also have a daily budget for each service, which is set in{" "}
          {isAdmin ? <TextLink href="/settings/thresholds#free_cost_rise">Thresholds</TextLink> : "Thresholds"} and
          shows among the findings.
        </p>
      )}
      {isAdmin && (
        <Card
          title="Add a budget"
          note="It raises a warning when the forecast clearly passes it, and is critical once spend has."
        >
          <BudgetForm />
        </Card>
      )}
    </>
  );
}
