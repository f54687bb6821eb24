import type { ReactNode } from "react";
import { TextLink } from "@/components/ui/link";
import { Verdict } from "@/components/ui/verdict";
import type { BudgetStatus } from "@/lib/budgets/status";
import { nameTurns, PERIOD_ADJECTIVES } from "@/lib/findings/budgets/wording";
import { count, counted, dollars, listed } from "@/lib/text/figures";
import { describeForecast, describeSpent, isClose, linkToFinding, STATES, UNKNOWN_WORDS } from "./labels";

function describeWorst(worst: BudgetStatus): string {
  const { state, period, unknown_because, forecast_usd, usd } = worst;
  const [turns, when] = [nameTurns(worst.filters), period === "day" ? "today" : "this month"];
  const budget = `${PERIOD_ADJECTIVES[period]} budget of ${dollars(usd)}`;
  if (state === "over") return `${turns} have cost ${describeSpent(worst)} ${when}, past their ${budget}.`;
  if (state === "unknown" && unknown_because) {
    return `Turnlog cannot tell whether the ${budget} holds, since ${UNKNOWN_WORDS[unknown_because]}.`;
  }
  const heading = `${turns} are heading for ${describeForecast(worst)} ${when}`;
  if (state === "within") return `${heading}, which may pass their ${budget}.`;
  return (forecast_usd ?? 0) > usd ? `${heading}, past their ${budget}.` : `${turns} may yet pass their ${budget}.`;
}

function describeOthers(others: readonly BudgetStatus[]): string | false {
  const words = { over: "over", at_risk: "at risk", unknown: "unknown", within: "within" };
  const parts = [...Map.groupBy(others, ({ state }) => state)].map(
    ([state, alike]) => `${count(alike.length)} ${words[state]}`,
  );
  return parts.length > 0 && `Other budgets: ${listed(parts)}.`;
}

/** `statuses` come worst first. */
export function BudgetsVerdict({ statuses, isAdmin }: { statuses: BudgetStatus[]; isAdmin: boolean }): ReactNode {
  const [worst, ...others] = statuses;
  if (!worst) {
    const detail = `${isAdmin ? "Add one below" : "An admin can add one"}, and Turnlog warns before it is passed.`;
    return (
      <Verdict tone="info" detail={detail}>
        There are no budgets yet.
      </Verdict>
    );
  }
  if (worst.state === "within" && !isClose(worst)) {
    const unforecast = statuses.filter(({ forecast_usd }) => forecast_usd === null).length;
    const detail = unforecast > 0 && `There is too little spend so far to forecast ${counted(unforecast, "budget")}.`;
    const budgets = others.length === 0 ? "its budget" : `all ${count(statuses.length)} budgets`;
    return (
      <Verdict tone="good" detail={detail}>
        Spend is within {budgets}
        {unforecast > 0 ? " so far" : ", and is forecast to stay there"}.
      </Verdict>
    );
  }
  const [rest, finding] = [describeOthers(others), linkToFinding(worst)];
  const detail = (rest || finding) && (
    <>
      {rest} {finding && <TextLink href={finding}>Open the finding</TextLink>}
    </>
  );
  return (
    <Verdict tone={isClose(worst) ? "info" : STATES[worst.state].tone} detail={detail}>
      {describeWorst(worst)}
    </Verdict>
  );
}
