import type { ReactNode } from "react";

const HEIGHT = 24;

interface SparklineProps {
  label: string;
  values: readonly (number | null)[];
  color?: string;
  className?: string;
}

/** A trend from zero to its own peak, with gaps where it is unknown. Drawn on the server, as a table has many. */
export function Sparkline({
  label,
  values,
  color = "var(--color-series-1)",
  className = "h-6 w-28",
}: SparklineProps): ReactNode {
  const peak = Math.max(...values.map((value) => value ?? 0)) || 1;
  const steps = values.map((value, index) => {
    if (value === null) return "";
    const point = `${index},${(HEIGHT - 1 - (value / peak) * (HEIGHT - 2)).toFixed(1)}`;
    return (values[index - 1] ?? null) === null ? `M${point}h0` : `L${point}`;
  });
  return (
    <svg
      role="img"
      aria-label={label}
      viewBox={`0 0 ${Math.max(1, values.length - 1)} ${HEIGHT}`}
      preserveAspectRatio="none"
      className={`inline-block overflow-visible align-middle ${className}`}
    >
      <path
        d={steps.join("")}
        fill="none"
        stroke={color}
        strokeWidth={1.5}
        strokeLinecap="round"
        strokeLinejoin="round"
        vectorEffect="non-scaling-stroke"
      />
    </svg>
  );
}
