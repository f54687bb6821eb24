import type { ReactNode } from "react";
import type { TimeAxis } from "@/components/charts/time-axis";
import { TimeChart } from "@/components/charts/time-chart";
import { FAILED_CALLS } from "@/components/findings/links";
import { judgedAs } from "@/components/truncation/rates";
import { outcomeColor } from "@/components/ui/badge";
import type { View } from "@/components/view/view";
import type { Timed } from "@/lib/queries/breakdown";
import type { TruncationFigures } from "@/lib/queries/truncation";
import { count, counted, percent } from "@/lib/text/figures";
import { AuditCard } from "./audit-card";

/** The outcomes of a range and of the period before, which three cards share. */
export interface Outcomes {
  total: Timed<TruncationFigures>;
  before: TruncationFigures;
  axis: TimeAxis;
}

const RATES = [
  {
    title: "Calls that failed",
    outcome: "error",
    rate: "error_rate",
    part: "failed_calls",
    whole: "calls",
    noun: "call",
    blind: "No calls in this range",
    turns: FAILED_CALLS,
  },
  {
    title: "Replies refused or filtered",
    outcome: "filtered",
    rate: "refusal_rate",
    part: "judged_refusals",
    whole: "judged",
    noun: "judged turn",
    blind: "Send stop_reason to see this",
    turns: judgedAs("filtered"),
  },
] as const;

export function CallRates({ view, outcomes: { total, before, axis } }: { view: View; outcomes: Outcomes }): ReactNode {
  const { series = [] } = total;
  return RATES.map(({ title, outcome, rate, part, whole, noun, blind, turns }) => (
    <AuditCard
      key={rate}
      title={title}
      value={percent(total[rate])}
      detail={total[whole] === 0 ? blind : `${count(total[part])} of ${counted(total[whole], noun)}`}
      turnsHref={total[part] > 0 && view.link("/turns", turns)}
      change={{
        now: total[rate],
        before: before[rate],
        beforeText: percent(before[rate]),
        turns: [total.turns, before.turns],
      }}
      isRow
    >
      {total[part] > 0 && (
        <TimeChart
          label={`${title}, over time`}
          axis={{ ...axis, markers: [] }}
          unit="percent"
          blind={`no ${noun}s`}
          series={[{ label: outcome, color: outcomeColor(outcome), values: series.map((bucket) => bucket[rate]) }]}
          notes={series.map((bucket) => `of ${counted(bucket[whole], noun)}`)}
          bare
          height={96}
        />
      )}
    </AuditCard>
  ));
}
