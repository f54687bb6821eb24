import type { ReactNode } from "react";
import type { WindowRow } from "@/lib/queries/windows/row";
import { count } from "@/lib/text/figures";

/** Every size of a row on one scale, with the compaction point and any refusal drawn across them. */
export function WindowScale({ row }: { row: WindowRow }): ReactNode {
  const { declared, runtime, peak_context, largest_accepted: proven, smallest_rejected: refused, compact_at } = row;
  const end = Math.max(1, ...[declared, runtime, peak_context, proven, refused, compact_at].map((size) => size ?? 0));
  const at = (size: number): string => `${((100 * size) / end).toFixed(2)}%`;
  const reach = compact_at ?? declared ?? runtime;
  const unproven = reach !== null && reach > (proven ?? 0) ? Math.min(reach, refused ?? reach) : null;
  const bars = [
    { label: "Declared", size: declared, color: "var(--color-series-3)" },
    {
      label: "Run time",
      size: runtime,
      color: row.status === "mismatch" ? "var(--color-warning-fill)" : "var(--color-series-1)",
    },
    { label: "Peak context", size: peak_context, color: "var(--color-series-4)" },
    { label: "Proven upstream", size: proven, color: "var(--color-series-2)", unproven },
  ];

  return (
    <figure className="space-y-2">
      <div className="grid grid-cols-[auto_minmax(0,1fr)_auto] items-center gap-x-3">
        {bars.map(({ label, size, color, unproven }) => (
          <div key={label} className="contents">
            <span className="text-muted">{label}</span>
            <span className="relative h-7 *:absolute">
              <span className="inset-x-0 inset-y-2 rounded-xs bg-sunken" />
              {unproven ? (
                <span
                  className="hatched inset-y-2 left-0 rounded-xs border border-edge"
                  style={{ width: at(unproven) }}
                />
              ) : null}
              {size !== null && (
                <span
                  className="inset-y-2 left-0 min-w-0.5 rounded-xs"
                  style={{ width: at(size), background: color }}
                />
              )}
              {compact_at !== null && (
                <span className="inset-y-0 border-ink border-l border-dashed" style={{ left: at(compact_at) }} />
              )}
              {refused !== null && (
                <span className="inset-y-0 border-critical border-l-2" style={{ left: at(refused) }} />
              )}
            </span>
            <span className={`min-w-18 text-right tabular-nums ${size === null ? "text-muted" : "font-medium"}`}>
              {size === null ? "unknown" : count(size)}
            </span>
          </div>
        ))}
      </div>
      <figcaption className="flex flex-wrap gap-x-4 gap-y-1 text-muted text-xs *:flex *:items-center *:gap-1.5">
        {compact_at !== null && (
          <span>
            <span className="h-3 border-ink border-l border-dashed" />
            compacts at {count(compact_at)}
          </span>
        )}
        {refused !== null && (
          <span>
            <span className="h-3 border-critical border-l-2" />
            the upstream refused or clipped {count(refused)}
          </span>
        )}
        {unproven ? (
          <span>
            <span className="hatched size-2.5 border border-edge" />
            unproven from {count(proven ?? 0)} to {count(unproven)}
          </span>
        ) : null}
      </figcaption>
    </figure>
  );
}
