import clsx from "clsx";
import type { ReactNode } from "react";

export interface MeterPart {
  /** From 0 to 1. */
  share: number;
  color: string;
}

/** Shares side by side. It only illustrates: the figures must stand next to it. */
export function Meter({ parts, className }: { parts: readonly MeterPart[]; className?: string }): ReactNode {
  return (
    <span className={clsx("flex h-2 overflow-hidden rounded-full bg-sunken", className)}>
      {parts.map(
        ({ share, color }) =>
          share > 0 && (
            <span
              key={color}
              className="min-w-0.5"
              style={{ width: `${(100 * share).toFixed(2)}%`, background: color }}
            />
          ),
      )}
    </span>
  );
}
