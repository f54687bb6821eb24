import type { ReactNode } from "react";
import { QuietLink } from "@/components/ui/link";
import type { Column } from "@/components/ui/table";
import type { Group } from "@/lib/queries/breakdown";
import type { Latency } from "@/lib/queries/latency/latency";
import { UNKNOWN } from "@/lib/text/figures";
import { duration } from "@/lib/text/times";
import { groupFilters, type View } from "./view";

const TIMES = [
  { header: "Duration", name: "duration" },
  { header: "First token", name: "ttft" },
] as const;

/** The median over the 95th percentile, for each time that some turn in `total` gives. */
export function latencyColumns(view: View, total: Latency): Column<Latency & { group: Group }>[] {
  return TIMES.filter(({ name }) => total[`${name}_p50_ms`] !== null).map(({ header, name }) => ({
    header,
    numeric: true,
    cell: (row): ReactNode => {
      const [median, p95] = [row[`${name}_p50_ms`], row[`${name}_p95_ms`]];
      if (median === null || p95 === null) return UNKNOWN;
      return (
        <>
          <QuietLink href={view.link("/turns", groupFilters(row.group))}>{duration(median)}</QuietLink> median
          <span className="block text-muted text-xs">{duration(p95)} p95</span>
        </>
      );
    },
  }));
}
