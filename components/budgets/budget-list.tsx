import type { ReactNode } from "react";
import { Meter } from "@/components/charts/meter";
import { Amount } from "@/components/cost/amount";
import { QuietLink } from "@/components/ui/link";
import { hrefOf } from "@/components/view/address";
import type { Visit } from "@/components/view/visit";
import { may } from "@/lib/auth/roles";
import type { BudgetStatus } from "@/lib/budgets/status";
import { describeBudget, nameTurns } from "@/lib/findings/budgets/wording";
import { dollars, percent } from "@/lib/text/figures";
import { BudgetActions } from "./budget-form";
import { describeForecast, describeSpent, linkToTurns, STATES, StateBadge, UNKNOWN_WORDS } from "./labels";

function Progress({ status }: { status: BudgetStatus }): ReactNode {
  const { spent, usd, period, state, forecast_usd } = status;
  const share = Math.min(1, (spent.cost_usd ?? 0) / usd);
  const { color } = STATES[state];
  const ahead = Math.min(1, (forecast_usd ?? 0) / usd) - share;
  const forecast = describeForecast(status);
  return (
    <div className="space-y-1.5 tabular-nums">
      <p className="flex flex-wrap justify-between gap-x-3">
        <span>
          <QuietLink href={spent.turns > 0 && linkToTurns("/turns", status)}>
            <span className="font-semibold">
              <Amount>{describeSpent(status)}</Amount>
            </span>
          </QuietLink>{" "}
          <span className="text-muted">
            {spent.cost_usd === null ? "against" : "of"} {dollars(usd)} a {period}
          </span>
        </span>
        {spent.cost_usd !== null && <span className="text-muted">{percent(spent.cost_usd / usd)}</span>}
      </p>
      <Meter
        parts={[
          { share, color },
          { share: ahead, color: `color-mix(in srgb, ${color} 30%, transparent)` },
        ]}
      />
      <p className="text-muted text-xs">{forecast ? `Forecast: ${forecast}` : "No forecast yet"}</p>
    </div>
  );
}

function Row({ visit, status }: { visit: Visit; status: BudgetStatus }): ReactNode {
  const { id, filters, period, usd, unknown_because } = status;
  return (
    <li className="grid items-center gap-x-6 gap-y-2 border-t px-4 py-3 md:grid-cols-[minmax(0,1fr)_minmax(0,1fr)_auto]">
      <div className="wrap-anywhere space-y-1">
        <p className="font-medium">
          <QuietLink href={`${hrefOf(visit.path, visit.query, { budget: id })}#chart`}>{nameTurns(filters)}</QuietLink>
        </p>
        <p className="flex flex-wrap items-center gap-x-2 gap-y-1 text-muted text-xs">
          <StateBadge status={status} />
          {filters.user?.some(Boolean) && <bdi>user {filters.user.join(", ")}</bdi>}
          {unknown_because && <span className="first-letter:uppercase">{UNKNOWN_WORDS[unknown_because]}</span>}
        </p>
      </div>
      <Progress status={status} />
      {may(visit.caller, "admin") && (
        <BudgetActions budget={{ id, filters, period, usd }} words={describeBudget(status)} />
      )}
    </li>
  );
}

export function BudgetList({ visit, statuses }: { visit: Visit; statuses: readonly BudgetStatus[] }): ReactNode {
  return (
    <ul aria-label="Budgets" className="-mx-4 -mb-3">
      {statuses.map((status) => (
        <Row key={status.id} visit={visit} status={status} />
      ))}
    </ul>
  );
}
