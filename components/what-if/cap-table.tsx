import type { ReactNode } from "react";
import { Legend } from "@/components/charts/chart-parts";
import { Meter } from "@/components/charts/meter";
import { Badge, outcomeColor } from "@/components/ui/badge";
import { type Column, Table } from "@/components/ui/table";
import type { CapEffect, WhatIf } from "@/lib/queries/what-if";
import { count, percent } from "@/lib/text/figures";
import { boundsText, costChangeText, intervalText, isCertain } from "./wording";

const SURE = { label: "would be cut", color: outcomeColor("truncated") };
const LIKELY = { label: "likely cut", color: `color-mix(in srgb, ${SURE.color} 45%, transparent)` };
const UNSURE = { label: "cannot be known", color: outcomeColor("unknown") };

/** The share cut, in the order of the legend. */
function splitShare({ cut_share: { least, likely, most } }: CapEffect): number[] {
  const sure = least ?? 0;
  return likely === null ? [sure, 0, (most ?? 0) - sure] : [sure, likely - sure, 0];
}

/** Past the first cap that the logs cannot tell about, each would say the same. */
function listRows({ caps, suggested, cap_in_use }: WhatIf, tried: number | undefined): CapEffect[] {
  const all = [...caps.filter(({ cap }) => cap !== suggested?.cap), ...(suggested ? [suggested] : [])];
  const untold = all.sort((a, b) => a.cap - b.cap).find(({ cut_share }) => cut_share.likely === null);
  return all.filter((row) => row.cut_share.likely !== null || row === untold || [tried, cap_in_use].includes(row.cap));
}

function likelyCell(effect: CapEffect): ReactNode {
  if (effect.cut_share.likely === null) return <span className="text-muted">cannot tell</span>;
  return (
    <>
      <span className="font-medium">{percent(effect.cut_share.likely)}</span>
      <span className="block text-muted text-xs">{isCertain(effect) ? "exactly" : intervalText(effect)}</span>
    </>
  );
}

export function CapTable({ replay, tried }: { replay: WhatIf; tried: number | undefined }): ReactNode {
  const rows = listRows(replay, tried);
  const shares = rows.map(splitShare);
  const widest = Math.max(...shares.map((parts) => parts.reduce((a, b) => a + b)), replay.threshold);
  const parts = [SURE, LIKELY, UNSURE];
  const columns: Column<CapEffect>[] = [
    {
      header: "Cap",
      cell: ({ cap }) => (
        <span className="flex flex-wrap items-center gap-x-2 gap-y-1">
          <span className={cap === (tried ?? replay.suggested_cap) ? "font-semibold" : undefined}>{count(cap)}</span>
          {cap === replay.cap_in_use && <Badge>in use</Badge>}
          {cap === replay.suggested_cap && <Badge>suggested</Badge>}
          {cap === tried && <Badge>tried</Badge>}
        </span>
      ),
    },
    {
      header: "Compared",
      wide: true,
      cell: (effect) => (
        <Meter
          className="w-full min-w-56"
          parts={parts.map(({ color }, index) => ({ color, share: (splitShare(effect)[index] ?? 0) / widest }))}
        />
      ),
    },
    { header: "Share cut", numeric: true, cell: likelyCell },
    { header: "Bounds", numeric: true, wide: true, cell: boundsText },
    ...(replay.free_turns > 0 ? [{ header: "Free turns' cost", numeric: true, cell: costChangeText }] : []),
  ];
  return (
    <>
      <Table label="Caps compared" columns={columns} rows={rows} keyOf={({ cap }) => String(cap)} />
      <div className="max-md:hidden">
        <Legend series={parts.filter((_, index) => shares.some((row) => (row[index] ?? 0) > 0))} />
      </div>
    </>
  );
}
