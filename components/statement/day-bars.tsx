import clsx from "clsx";
import type { ReactNode } from "react";
import { Legend } from "@/components/charts/chart-parts";
import type { BillDay } from "@/lib/statement/compare";
import { dollars } from "@/lib/text/figures";
import { costText } from "@/lib/text/spend";
import { dayAndMonth } from "@/lib/text/times";
import { DAY, iso, type Span } from "@/lib/time/units";

const BILLED = { label: "Billed", color: "var(--color-series-1)" };
const LOGGED = { label: "Logged", color: "var(--color-series-3)" };
const NO_TOTAL = "border border-muted border-dotted";

/** Each UTC day's total beside its logs. Plain boxes, since a chart that measures its width is cut off on paper. */
export function DayBars({ month, days }: { month: Span; days: readonly BillDay[] }): ReactNode {
  const dates = Array.from({ length: (month.to - month.from) / DAY }, (_, n) => iso(month.from + n * DAY).slice(0, 10));
  const byDate = new Map(days.map((day) => [day.day, day]));
  const highest = Math.max(...days.flatMap(({ billed_usd, logged }) => [billed_usd ?? 0, logged.cost_usd ?? 0]));
  const bar = (usd: number | null | undefined, background: string): ReactNode => (
    <span className="w-full rounded-t-xs" style={{ height: `${(100 * (usd ?? 0)) / (highest || 1)}%`, background }} />
  );
  return (
    <figure className="space-y-2 [print-color-adjust:exact]">
      <div role="img" aria-label="Billed and logged on each day">
        <p className="border-b border-dashed text-muted text-xs">{dollars(highest)}</p>
        <div className="flex gap-0.5 sm:gap-1.5">
          {dates.map((date, index) => {
            const day = byDate.get(date);
            const figures = day && `: billed ${dollars(day.billed_usd)}, logged ${costText(day.logged)}`;
            return (
              <div key={date} title={`${dayAndMonth(date, "UTC")}${figures ?? ""}`} className="min-w-0 flex-1">
                <div className="flex h-24 items-end border-edge border-b">
                  {day?.billed_usd === null ? (
                    <span className={clsx("h-full w-full", NO_TOTAL)} />
                  ) : (
                    bar(day?.billed_usd, BILLED.color)
                  )}
                  {bar(day?.logged.cost_usd, LOGGED.color)}
                </div>
                <div className="flex flex-col items-center pt-0.5 text-[11px] text-muted tabular-nums leading-tight">
                  <span className={clsx(index % 5 !== 0 && "max-sm:invisible")}>{index + 1}</span>
                  {day?.parts && <span className="text-warning">▲</span>}
                </div>
              </div>
            );
          })}
        </div>
      </div>
      <figcaption>
        <Legend series={[BILLED, LOGGED]}>
          {days.some(({ parts }) => parts) && (
            <span>
              <span className="text-warning">▲</span> they part
            </span>
          )}
          {days.some(({ billed_usd }) => billed_usd === null) && (
            <span className="flex items-center gap-1.5">
              <span className={clsx("size-2.5", NO_TOTAL)} />
              no total
            </span>
          )}
        </Legend>
      </figcaption>
    </figure>
  );
}
