import type { ReactNode } from "react";
import { TimeChart, type TimeChartProps } from "@/components/charts/time-chart";
import { outcomeColor } from "@/components/ui/badge";
import { Code } from "@/components/ui/code";
import { Stat, Stats } from "@/components/ui/stat";
import type { Changes } from "@/components/view/address";
import type { View } from "@/components/view/view";
import { share, type Timed } from "@/lib/queries/breakdown";
import type { Fault, TruncationFigures } from "@/lib/queries/truncation";
import type { Outcome } from "@/lib/records/outcome";
import { count, counted, percent } from "@/lib/text/figures";

export const FAULTS: readonly { fault: Fault; label: string; meaning: string }[] = [
  { fault: "truncated", label: "Truncated", meaning: "cut mid-reply" },
  { fault: "starved", label: "Starved", meaning: "cut before any text" },
  { fault: "empty", label: "Empty", meaning: "ended with no text" },
  { fault: "suspect", label: "Suspect", meaning: "exactly at the cap" },
];

/** Selects the turns that a rate counts. */
export function judgedAs(...outcome: readonly Outcome[]): Changes {
  return { outcome, only: "judged" };
}

/** Only a turn that gives its text length can be seen to be empty. */
function couldBe(fault: Fault, figures: TruncationFigures): number {
  return fault === "empty" ? figures.judged_with_text_length : figures.judged;
}

export function rateOf(fault: Fault, figures: TruncationFigures): number | null {
  const turns = figures.judged_outcomes[fault];
  if (fault === "starved" && turns + figures.judged_with_text_length === 0) return null;
  return share(turns, couldBe(fault, figures));
}

export function FaultStats({ view, total }: { view: View; total: TruncationFigures }): ReactNode {
  return (
    <Stats>
      {FAULTS.map(({ fault, label, meaning }) => {
        const turns = total.judged_outcomes[fault];
        const rate = rateOf(fault, total);
        return (
          <Stat
            key={fault}
            label={label}
            color={outcomeColor(fault)}
            value={percent(rate)}
            href={turns > 0 && view.link("/turns", judgedAs(fault))}
            detail={
              rate === null ? (
                <>
                  Send <Code>text_length</Code> to see this
                </>
              ) : (
                `${count(turns)} of ${count(couldBe(fault, total))} ${meaning}`
              )
            }
          />
        );
      })}
    </Stats>
  );
}

export function RateChart({
  total: { series = [] },
  ...chart
}: { total: Timed<TruncationFigures> } & Pick<TimeChartProps, "axis" | "bare" | "height">): ReactNode {
  return (
    <TimeChart
      {...chart}
      label="Share of judged turns that broke, over time"
      unit="percent"
      blind="no judged turns"
      series={FAULTS.map(({ fault }) => ({
        label: fault,
        color: outcomeColor(fault),
        values: series.map((bucket) => rateOf(fault, bucket)),
      }))}
      notes={series.map((bucket) => `of ${counted(bucket.judged, "judged turn")}`)}
    />
  );
}
