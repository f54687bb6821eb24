import type { ReactNode } from "react";
import { Code } from "@/components/ui/code";
import { Stat, Stats } from "@/components/ui/stat";
import { Verdict } from "@/components/ui/verdict";
import { groupName } from "@/components/view/group-columns";
import { NoTurns } from "@/components/view/no-turns";
import type { View } from "@/components/view/view";
import type { Breakdown } from "@/lib/queries/breakdown";
import { type CostFigures, cost } from "@/lib/queries/cost";
import { count, counted, percent } from "@/lib/text/figures";
import { costText } from "@/lib/text/spend";
import { Amount } from "./amount";
import { Billing } from "./billing";
import { FreeTurns } from "./free-turns";
import { Unpriced } from "./unpriced";
import { perFreeTurnText, retriesShare } from "./wording";

function CostVerdict({
  figures: { total, rows },
  period,
}: {
  figures: Breakdown<CostFigures>;
  period: string;
}): ReactNode {
  const { free, paid_broken } = total;
  const broken =
    paid_broken.turns > 0 && `Users paid for ${counted(paid_broken.turns, "broken reply", "broken replies")}.`;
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
  const [dearest] = rows.toSorted((a, b) => (b.free.cost_usd ?? 0) - (a.free.cost_usd ?? 0));
  const most =
    rows.length > 1 &&
    dearest?.free.cost_usd &&
    `The most went on ${groupName(dearest.group)}: ${costText(dearest.free)}.`;
  const each = total.cost_per_free_turn_usd === null ? "" : `, or ${perFreeTurnText(total)} each`;
  return (
    <Verdict tone={broken ? "warning" : "info"} detail={[most, broken].filter(Boolean).join(" ")}>
      {free.turns === 0 ? `No turn was free ${period}.` : `Free turns cost ${costText(free)} ${period}${each}.`}
    </Verdict>
  );
}

function FreeStats({ view, total }: { view: View; total: CostFigures }): ReactNode {
  const { free, free_retries, turns, unpriced_turns, partial_turns } = total;
  const whole = turns - unpriced_turns - partial_turns;
  const freeTurns = view.link("/turns", { billing: "free" });
  return (
    <Stats>
      <Stat
        label="Free turns"
        value={<Amount>{costText(free)}</Amount>}
        detail={counted(free.turns, "turn")}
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
        detail={`${count(whole)} of ${counted(turns, "turn")}`}
        href={whole < turns && "#unpriced"}
      />
    </Stats>
  );
}

export async function costView(view: View): Promise<ReactNode> {
  const [figures, axis] = await Promise.all([cost(view.data, view.selection, view.split), view.axis()]);
  const { total } = figures;
  if (total.turns === 0) return <NoTurns view={view} />;
  return (
    <>
      <CostVerdict figures={figures} period={view.period} />
      {total.free.turns > 0 && (
        <>
          <FreeStats view={view} total={total} />
          <FreeTurns view={view} figures={figures} axis={axis} />
        </>
      )}
      <Billing view={view} figures={figures} />
      <Unpriced view={view} total={total} />
    </>
  );
}
