import { type ReactNode, Suspense } from "react";
import { Pending } from "@/components/ui/card";
import { ChoiceLinks } from "@/components/ui/choice-links";
import { Code } from "@/components/ui/code";
import { Stat, Stats } from "@/components/ui/stat";
import { Verdict } from "@/components/ui/verdict";
import { groupName } from "@/components/view/group-columns";
import { monthRanges } from "@/components/view/month-ranges";
import { NoTurns } from "@/components/view/no-turns";
import type { View } from "@/components/view/view";
import { type Breakdown, share } from "@/lib/queries/breakdown";
import { COST_SORTS, type CostFigures, cost, type SpendFigures, spend } from "@/lib/queries/cost";
import { withLatency } from "@/lib/queries/latency/latency";
import { oneOf } from "@/lib/queries/parameters";
import { count, counted, percent } from "@/lib/text/figures";
import { costText, isFloor } from "@/lib/text/spend";
import { Amount } from "./amount";
import { Billing, BillingStats } from "./billing";
import { CostTabs } from "./cost-tabs";
import { FreeTurns } from "./free-turns";
import { FreeUsers } from "./free-users";
import { Refunds } from "./refunds";
import { Unpriced } from "./unpriced";
import { perFreeTurnText, retriesShare } from "./wording";

interface VerdictProps {
  total: CostFigures;
  byFreeCost: Breakdown<SpendFigures>["rows"];
  period: string;
}

function CostVerdict({ total, byFreeCost, period }: VerdictProps): ReactNode {
  const { free, paid_broken } = total;
  const broken = paid_broken.turns > 0 && `${counted(paid_broken.turns, "paid action")} never got a whole reply.`;
  if (total.unlabelled.turns === total.turns) {
    return (
      <Verdict
        tone="blind"
        detail={
          <>
            Send <Code>billing</Code> as paid, free or refunded. In all, these turns{" "}
            {total.cost_usd === null ? "are" : "cost"} {costText(total)}.
          </>
        }
      >
        Turnlog cannot tell which turns were free.
      </Verdict>
    );
  }
  if (free.cost_usd === null) {
    return (
      <Verdict tone="blind" detail={broken}>
        The cost of {counted(free.turns, "free turn")} {period} is unknown, since none can be priced.
      </Verdict>
    );
  }
  const [dearest] = byFreeCost;
  const inAll = free.turns < total.turns && `All turns ${total.cost_usd === null ? "are" : "cost"} ${costText(total)}.`;
  const most =
    dearest?.free.cost_usd &&
    dearest.free.turns < free.turns &&
    `The most went on ${groupName(dearest.group)}: ${costText(dearest.free)}.`;
  const each = total.cost_per_free_turn_usd === null ? "" : `, or ${perFreeTurnText(total)} each`;
  return (
    <Verdict tone={broken ? "warning" : "info"} detail={[most, inAll, broken].filter(Boolean).join(" ")}>
      {free.turns === 0 ? `No turn was free ${period}.` : `Free turns cost ${costText(free)} ${period}${each}.`}
    </Verdict>
  );
}

function FreeStats({ view, total }: { view: View; total: CostFigures }): ReactNode {
  const { free, free_retries } = total;
  const { turns } = free;
  const whole = turns - free.unpriced_turns - free.partial_turns;
  const freeTurns = view.link("/turns", { billing: "free" });
  return (
    <Stats>
      <Stat
        label={isFloor(total) ? "Share of priced spend" : "Share of all spend"}
        value={percent(free.cost_usd === null ? null : share(free.cost_usd, total.cost_usd ?? 0))}
        detail={`for ${percent(turns / total.turns)} of turns`}
        href={freeTurns}
      />
      <Stat
        label="Per free turn"
        value={<Amount>{perFreeTurnText(total)}</Amount>}
        detail="its retries included"
        href={freeTurns}
      />
      <Stat
        label="Retries' share"
        value={percent(retriesShare(total))}
        detail={`of free cost, from ${counted(free_retries.turns, "retry", "retries")}`}
        href={free_retries.turns > 0 && view.link("/turns", { billing: "free", only: "retry" })}
      />
      <Stat
        label="Priced in full"
        value={percent(whole / turns)}
        detail={`${count(whole)} of ${counted(turns, "free turn")}`}
        href={whole < turns && "#unpriced"}
      />
    </Stats>
  );
}

export function spendTabs(view: View): ReactNode {
  const months = monthRanges(view.query, view.now, view.tz).map((month) => ({
    ...month,
    href: view.here(month.range),
  }));
  return (
    <CostTabs query={view.query} current="/cost">
      <div className="pb-1.5">
        <ChoiceLinks label="Months" choices={months} />
      </div>
    </CostTabs>
  );
}

export async function costView(view: View): Promise<ReactNode> {
  const { data, selection, split } = view;
  const sort = oneOf(view.query, "sort", COST_SORTS) ?? "cost";
  const sorted = { groupBy: split.groupBy, limit: split.limit, sort };
  // Each table is read in its own order, or the limit would cut rows that belong at its top.
  const [all, byFreeCost, axis] = await Promise.all([
    withLatency(data, selection, sorted, cost(data, selection, sorted)),
    spend(data, selection, { ...split, sort: "free_cost" }),
    view.axis(),
  ]);
  const { total } = all;
  if (total.turns === 0) return <NoTurns view={view} />;
  return (
    <>
      <CostVerdict total={total} byFreeCost={byFreeCost.rows} period={view.period} />
      <BillingStats view={view} total={total} />
      <Suspense fallback={<Pending />}>
        <Refunds view={view} owed={total.paid_broken} />
      </Suspense>
      <Billing view={view} figures={all} sort={sort} series={byFreeCost.total.series ?? []} axis={axis} />
      {total.free.turns > 0 && (
        <>
          <h2 className="mt-2 -mb-1 font-semibold">What free turns cost</h2>
          <FreeStats view={view} total={total} />
          <FreeTurns view={view} figures={byFreeCost} axis={axis} />
          <Suspense fallback={<Pending />}>
            <FreeUsers view={view} />
          </Suspense>
        </>
      )}
      <Unpriced view={view} total={total} />
    </>
  );
}
