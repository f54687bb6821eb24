import type { ReactNode } from "react";
import { Swatch } from "@/components/ui/badge";
import { bytes, compact, count, decimal, dollars, percent } from "@/lib/text/figures";
import { duration } from "@/lib/text/times";

export interface Series {
  label: string;
  color: string;
  /** One for each bucket. Null is unknown. */
  values: readonly (number | null)[];
}

export const SERIES_COLORS = [1, 2, 3, 4, 5].map((number) => `var(--color-series-${number})`);
export const REST_COLOR = "var(--color-series-rest)";

/** Charts take a unit's name, since a function cannot be passed from the server. */
export const UNITS = {
  count: { exact: count, axis: compact },
  decimal: { exact: decimal, axis: compact },
  percent: { exact: percent, axis: percent },
  dollars: {
    exact: dollars,
    axis: (amount: number) =>
      amount > 0 && amount < 10 && !Number.isInteger(amount) ? dollars(amount) : `$${compact(amount)}`,
  },
  bytes: { exact: bytes, axis: (size: number) => bytes(size).replace(".0", "") },
  duration: { exact: duration, axis: duration },
} satisfies Record<string, Record<"exact" | "axis", (value: number) => string>>;
export type Unit = keyof typeof UNITS;

export const AXIS = {
  niceTicks: "snap125",
  tickLine: false,
  axisLine: false,
  tick: { fill: "var(--color-muted)", fontSize: 11 },
} as const;
export const GRID = { vertical: false, stroke: "var(--color-line)" } as const;
export const TOOLTIP = {
  isAnimationActive: false,
  cursor: { stroke: "var(--color-edge)", fill: "var(--color-sunken)" },
} as const;

export function Legend({
  series,
  children,
}: {
  series: readonly Omit<Series, "values">[];
  children?: ReactNode;
}): ReactNode {
  return (
    <div className="flex flex-wrap items-center gap-x-4 gap-y-1 text-muted text-xs">
      {series.map(({ label, color }) => (
        <span key={label} className="wrap-anywhere flex items-center gap-1.5">
          <Swatch color={color} />
          {label}
        </span>
      ))}
      {children}
    </div>
  );
}

interface TipProps {
  title: string;
  lines: readonly { label: string; color: string; value: string }[];
  notes?: readonly (string | undefined)[];
}

export function Tip({ title, lines, notes = [] }: TipProps): ReactNode {
  return (
    <div
      role="status"
      className="wrap-anywhere max-w-64 space-y-1 rounded-lg border border-edge bg-surface p-2.5 text-xs shadow-lg"
    >
      <p className="font-medium">{title}</p>
      {lines.map(({ label, color, value }) => (
        <p key={label} className="flex items-center gap-1.5">
          <Swatch color={color} />
          {label}
          <span className="ml-auto whitespace-nowrap pl-4 font-medium tabular-nums">{value}</span>
        </p>
      ))}
      {[...new Set(notes)].map(
        (note) =>
          note && (
            <p key={note} className="text-muted">
              {note}
            </p>
          ),
      )}
    </div>
  );
}

/** A value axis from 0 that ends at the first round tick at or above `highest`. Recharts' own may go twice as far. */
export function valueScale(highest: number, steps = 5): { ticks: number[]; domain: [number, number] } {
  const rough = highest / steps;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const ticks = Array.from({ length: Math.ceil(highest / step - 1e-9) + 1 }, (_, index) => index * step);
  return { ticks, domain: [0, ticks.at(-1) ?? step] };
}
