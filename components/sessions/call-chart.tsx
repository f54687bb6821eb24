"use client";

import type { ReactNode } from "react";
import {
  Bar,
  CartesianGrid,
  ComposedChart,
  Line,
  ReferenceLine,
  ResponsiveContainer,
  Tooltip,
  XAxis,
  YAxis,
} from "recharts";
import { AXIS, GRID, Legend, type Series, Tip, TOOLTIP, UNITS, type Unit } from "@/components/charts/chart-parts";
import { runsOf } from "@/components/charts/time-axis";
import { count } from "@/lib/text/figures";

const MOST_TICKS = 10;
const MOST_DOTS = 30;

/** What every chart of one session shares. */
export interface CallAxis {
  /** The number of the first call drawn. */
  first: number;
  /** For each call, the lines under its tooltip. */
  notes: readonly (readonly string[])[];
  /** The indexes of the calls that are retries, and of those that a compaction or a marker follows. */
  retries: readonly number[];
  compactions: readonly number[];
  markers: readonly number[];
}

interface CallChartProps {
  label: string;
  axis: CallAxis;
  unit: Unit;
  /** Stacked. */
  bars?: readonly Series[];
  line?: Series;
  /** Levels to compare the bars with, which may change from call to call. The second is dashed. */
  limits?: readonly Series[];
}

const EVENTS = [
  { name: "compactions", label: "compaction", color: "var(--color-ink)", dashes: "4 3", offset: 0.5 },
  { name: "markers", label: "marker", color: "var(--color-muted)", dashes: "1 3", offset: 0.5 },
  { name: "retries", label: "retry", color: "var(--color-warning)", dashes: "2 2", offset: 0 },
] as const;

const limitDashes = (order: number): string | undefined => (order === 0 ? undefined : "6 6");

function Stroke({ label, color, dashes }: { label: string; color: string; dashes: string | undefined }): ReactNode {
  return (
    <span className="flex items-center gap-1.5">
      <svg width={18} height={4} aria-hidden="true">
        <path d="M0 2h18" stroke={color} strokeWidth={2} strokeDasharray={dashes} />
      </svg>
      {label}
    </span>
  );
}

function levelsOf({ values }: Series): { level: number; from: number; to: number }[] {
  return [...new Set(values)].flatMap((level) =>
    level === null
      ? []
      : runsOf(values.length, (index) => values[index] === level).map(([from, to]) => ({ level, from, to })),
  );
}

/** One figure for each call of a session, in their order. */
export function CallChart({ label, axis, unit, bars = [], line, limits = [] }: CallChartProps): ReactNode {
  const calls = axis.notes.length;
  const points = Array.from({ length: calls }, (_, index) => ({ index }));
  const stride = [1, 2, 5, 10, 20, 50, 100, 200, 500].find((step) => calls / step <= MOST_TICKS) ?? 1000;
  const ticks = points.map(({ index }) => index).filter((index) => (axis.first + index) % stride === 0);
  const drawn = line ? [...bars, line] : bars;
  const events = EVENTS.filter(({ name }) => axis[name].length > 0);
  const plotOf = ({ label, values }: Series) => ({
    name: label,
    dataKey: ({ index }: { index: number }) => values[index],
    isAnimationActive: false,
  });

  function tip(index: number): ReactNode {
    const lines = [...drawn, ...limits].flatMap(({ values: { [index]: value = null }, ...series }) =>
      value === null ? [] : { ...series, value: UNITS[unit].exact(value) },
    );
    return <Tip title={`Call ${count(axis.first + index)}`} lines={lines} notes={axis.notes[index]} />;
  }

  return (
    <figure className="min-w-0 space-y-2">
      <div className="h-56 select-none">
        <ResponsiveContainer>
          <ComposedChart aria-label={label} data={points} margin={{ top: 8, right: 12, bottom: 0, left: 0 }}>
            <CartesianGrid {...GRID} />
            <XAxis
              {...AXIS}
              type="number"
              dataKey="index"
              domain={[-0.5, calls - 0.5]}
              ticks={ticks}
              tickFormatter={(index: number) => count(axis.first + index)}
              height={22}
            />
            <YAxis {...AXIS} width={60} tickFormatter={UNITS[unit].axis} allowDecimals={unit === "dollars"} />
            <Tooltip
              {...TOOLTIP}
              filterNull={false}
              content={({ active, activeIndex }) => active && activeIndex && tip(Number(activeIndex))}
            />
            {bars.map((series) => (
              <Bar
                key={series.label}
                {...plotOf(series)}
                stackId="all"
                fill={series.color}
                barSize={`${Math.min(12, 72 / calls)}%`}
              />
            ))}
            {line && (
              <Line
                {...plotOf(line)}
                stroke={line.color}
                strokeWidth={2}
                dot={calls <= MOST_DOTS && { r: 2.5, fill: line.color, strokeWidth: 0 }}
              />
            )}
            {limits.flatMap((limit, order) =>
              levelsOf(limit).map(({ level, from, to }) => (
                <ReferenceLine
                  key={`${limit.label} ${from}`}
                  segment={[from, to].map((edge) => ({ x: edge - 0.5, y: level })) as [object, object]}
                  ifOverflow="extendDomain"
                  stroke={limit.color}
                  strokeWidth={2}
                  strokeDasharray={limitDashes(order)}
                />
              )),
            )}
            {events.flatMap(({ name, color, dashes, offset }) =>
              axis[name].map((index) => (
                <ReferenceLine key={`${name} ${index}`} x={index + offset} stroke={color} strokeDasharray={dashes} />
              )),
            )}
          </ComposedChart>
        </ResponsiveContainer>
      </div>
      <figcaption>
        <Legend series={drawn}>
          {limits.map(({ label, color }, order) => (
            <Stroke key={label} label={label} color={color} dashes={limitDashes(order)} />
          ))}
          {events.map(({ name, label, color, dashes }) => (
            <Stroke key={name} label={label} color={color} dashes={dashes} />
          ))}
          <span className="ml-auto">By call</span>
        </Legend>
      </figcaption>
    </figure>
  );
}
