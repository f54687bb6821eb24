"use client";

import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { Bar, BarChart, CartesianGrid, ReferenceLine, ResponsiveContainer, Tooltip, XAxis, YAxis } from "recharts";
import { outcomeColor } from "@/components/ui/badge";
import type { LengthBar } from "@/lib/queries/output-lengths";
import { compact, count } from "@/lib/text/figures";
import { AXIS, GRID, Legend, Tip, TOOLTIP, valueScale } from "./chart-parts";
import { lastBarNote } from "./length-note";

const SERIES = [
  { label: "cut off", color: outcomeColor("truncated"), of: (bar: LengthBar) => bar.cut },
  { label: "not cut", color: outcomeColor("complete"), of: (bar: LengthBar) => bar.turns - bar.cut },
];

interface HistogramProps {
  /** Of one width, but for the last. */
  bars: readonly LengthBar[];
  caps: readonly number[];
  /** The turns that the bars are drawn from. A click narrows it to one bar. */
  turnsHref: string;
}

export function LengthHistogram({ bars, caps, turnsHref }: HistogramProps): ReactNode {
  const router = useRouter();
  const note = lastBarNote(bars);
  // A bar includes its upper end: 1,251 to 1,500 is drawn from 1,250 to 1,500.
  const width = (bars[0]?.to ?? 2) - 1;
  const reach = (bars.length - 1) * width;
  const stride = [1, 2, 4, 10].find((step) => bars.length / step <= 8) ?? 10;
  const ticks = bars.flatMap((_, index) => (index % stride === 0 ? [index * width] : []));

  // Each on a scale of its own, or the cut replies would vanish under the healthy ones.
  const shown = SERIES.filter(({ of }) => bars.some((bar) => of(bar) > 0));
  const isOnly = shown.length === 1;

  function open(index: number): void {
    const bar = bars[index];
    if (bar) router.push(`${turnsHref}&output_tokens=${bar.from}..${bar.to === null ? "" : bar.to - 1}`);
  }

  function tip(bar: LengthBar | undefined): ReactNode {
    if (!bar) return null;
    const title =
      bar.to === null ? `${count(bar.from)} tokens or more` : `${count(bar.from)} to ${count(bar.to - 1)} tokens`;
    return <Tip title={title} lines={SERIES.map(({ of, ...line }) => ({ ...line, value: count(of(bar)) }))} />;
  }

  return (
    <figure className="space-y-2">
      {shown.map(({ label, color, of }, position) => (
        <div key={label} className={isOnly ? "h-56 select-none" : "h-36 select-none"}>
          <ResponsiveContainer>
            <BarChart
              aria-label={`Turns ${label}, by output tokens`}
              data={bars.map((bar, index) => ({ ...bar, x: (index + 0.5) * width }))}
              margin={{ top: 20, right: 12, bottom: 0, left: 0 }}
              barCategoryGap="6%"
            >
              <CartesianGrid {...GRID} />
              <XAxis
                {...AXIS}
                type="number"
                dataKey="x"
                domain={[0, reach + width]}
                ticks={ticks}
                tickFormatter={count}
                height={22}
              />
              <YAxis
                {...AXIS}
                width={52}
                tickFormatter={compact}
                {...valueScale(Math.max(5, ...bars.map(of)), isOnly ? 6 : 3)}
              />
              <Tooltip {...TOOLTIP} content={({ active, activeIndex }) => active && tip(bars[Number(activeIndex)])} />
              <Bar
                name={label}
                dataKey={of}
                fill={color}
                minPointSize={(turns) => (turns ? 2 : 0)}
                isAnimationActive={false}
                className="cursor-pointer"
                onClick={(_, index) => open(index)}
              />
              {caps
                .filter((cap) => cap <= reach)
                .map((cap, order) => (
                  <ReferenceLine
                    key={cap}
                    x={cap}
                    stroke="var(--color-ink)"
                    strokeDasharray="4 3"
                    label={
                      position === 0 && {
                        value: `cap ${count(cap)}`,
                        position: "insideTopRight",
                        dy: 16 * order - 18,
                        fill: "var(--color-ink)",
                        fontSize: 11,
                      }
                    }
                  />
                ))}
            </BarChart>
          </ResponsiveContainer>
        </div>
      ))}
      <figcaption>
        <Legend series={SERIES}>{note && <span className="ml-auto">{note}</span>}</Legend>
      </figcaption>
    </figure>
  );
}
