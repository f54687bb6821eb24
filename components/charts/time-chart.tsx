"use client";

import { type ReactElement, type ReactNode, useId } from "react";
import {
  Bar,
  CartesianGrid,
  ComposedChart,
  Line,
  ReferenceArea,
  ReferenceLine,
  ResponsiveContainer,
  Tooltip,
  XAxis,
  YAxis,
} from "recharts";
import { UNKNOWN } from "@/lib/text/figures";
import { clockTime, shortTime } from "@/lib/text/times";
import { DAY } from "@/lib/time/units";
import { AXIS, GRID, Legend, type Series, Tip, TOOLTIP, UNITS, type Unit, valueScale } from "./chart-parts";
import { DragToZoom } from "./drag-to-zoom";
import { MarkerList } from "./marker-list";
import { gatherMarkers, runsOf, type TimeAxis, timeTicks } from "./time-axis";

const MOST_MARKER_LINES = 3;

export interface TimeChartProps {
  label: string;
  axis: TimeAxis;
  series: readonly Series[];
  unit: Unit;
  /** Stacked bars, unless this is set. */
  lines?: boolean;
  /** For each bucket, a line for its tooltip, such as the count behind a rate. */
  notes?: readonly string[];
  /** What it means that a bucket has no figure at all. */
  blind?: string;
  /** Off for a page whose range is fixed. */
  zoom?: boolean;
  /** Without the legend and the list of markers. */
  bare?: boolean;
  height?: number;
}

export function TimeChart({
  label,
  axis,
  series,
  unit,
  lines,
  notes,
  blind = "no turns",
  zoom = true,
  bare,
  height = 220,
}: TimeChartProps): ReactNode {
  const hatching = useId();
  const buckets = axis.edges.length - 1;
  const points = Array.from({ length: buckets }, (_, index) => ({ x: index + 0.5, index }));
  const ticks = timeTicks(axis);
  const blindRuns = runsOf(buckets, (index) => series.every(({ values }) => values[index] === null));
  const markers = gatherMarkers(axis, bare ? 8 : 24);
  const steps = bare ? 3 : 6;
  const heights = points.map(({ index }) =>
    series.map(({ values }) => values[index] ?? 0).reduce((a, b) => (lines ? Math.max(a, b) : a + b), 0),
  );

  function tip(index: number): ReactNode {
    const [from = 0, to = 0] = axis.edges.slice(index);
    const marked = axis.markers.filter(({ ts }) => ts >= from && ts < to).slice(-3);
    return (
      <Tip
        title={`${shortTime(from, axis.tz)} to ${(to - from < DAY / 2 ? clockTime : shortTime)(to, axis.tz)}`}
        lines={series.map(({ values: { [index]: value = null }, ...line }) => ({
          ...line,
          value: value === null ? UNKNOWN : UNITS[unit].exact(value),
        }))}
        notes={[notes?.[index], ...marked.map(({ title }) => `Marker: ${title}`)]}
      />
    );
  }

  return (
    <figure className="min-w-0 space-y-2">
      <div style={{ height }} className="select-none">
        <ResponsiveContainer>
          <ComposedChart
            aria-label={label}
            data={points}
            margin={{ top: 8, right: 12, bottom: 0, left: 0 }}
            barCategoryGap="8%"
          >
            <pattern id={hatching} width={6} height={6} patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
              <path d="M0 0v6" stroke="var(--color-edge)" />
            </pattern>
            <CartesianGrid {...GRID} />
            <XAxis
              {...AXIS}
              type="number"
              dataKey="x"
              domain={[0, buckets]}
              ticks={[...ticks.keys()]}
              tickFormatter={(x: number) => ticks.get(x) ?? ""}
              interval="equidistantPreserveStart"
              minTickGap={16}
              height={22}
            />
            <YAxis
              {...AXIS}
              width={52}
              tickFormatter={UNITS[unit].axis}
              {...valueScale(
                Math.max(unit === "count" ? steps : 0, ...heights) || (unit === "percent" ? 0.01 : 1),
                steps,
              )}
            />
            {blindRuns.map(([from, to]) => (
              <ReferenceArea key={from} x1={from} x2={to} fill={`url(#${hatching})`} fillOpacity={1} />
            ))}
            <Tooltip
              {...TOOLTIP}
              filterNull={false}
              content={({ active, activeIndex }) => active && activeIndex && tip(Number(activeIndex))}
            />
            {series.map(({ label, color, values }) => {
              const shared = {
                name: label,
                dataKey: ({ index }: { index: number }) => values[index],
                isAnimationActive: false,
              };
              return lines ? (
                <Line
                  key={label}
                  {...shared}
                  stroke={color}
                  strokeWidth={2}
                  dot={{ r: 1.5, fill: color, strokeWidth: 0 }}
                />
              ) : (
                <Bar key={label} {...shared} stackId="all" fill={color} />
              );
            })}
            {markers.map(({ position, count }) => (
              <ReferenceLine
                key={position}
                x={position}
                // Many lines would hide the figures, so then only their flags are drawn.
                stroke={markers.length > MOST_MARKER_LINES ? "none" : "var(--color-muted)"}
                strokeDasharray="3 3"
                label={<MarkerFlag count={count} />}
              />
            ))}
            {zoom && <DragToZoom edges={axis.edges} />}
          </ComposedChart>
        </ResponsiveContainer>
      </div>
      {!bare && (
        <figcaption className="space-y-1.5">
          <Legend series={series}>
            {blindRuns.length > 0 && (
              <span className="flex items-center gap-1.5">
                <span className="hatched size-2.5 border border-edge" />
                {blind}
              </span>
            )}
            {zoom && <span className="ml-auto pointer-coarse:hidden print:hidden">Drag to zoom</span>}
          </Legend>
          <MarkerList {...axis} />
        </figcaption>
      )}
    </figure>
  );
}

function MarkerFlag({
  count,
  viewBox: { x = 0, y = 0 } = {},
}: {
  count: number;
  viewBox?: { x?: number; y?: number };
}): ReactElement {
  return (
    <g fill="var(--color-muted)">
      <path d={`M${x} ${y - 7}l7 3.5l-6 3v4h-1z`} />
      {count > 1 && (
        <text x={x + 8} y={y} fontSize={9}>
          {count}
        </text>
      )}
    </g>
  );
}
