import type { ReactNode } from "react";
import { type Unit as ChartUnit, REST_COLOR, UNITS } from "@/components/charts/chart-parts";
import { Meter } from "@/components/charts/meter";
import { TimeChart } from "@/components/charts/time-chart";
import { linkMarkers } from "@/components/compare/links";
import { Card } from "@/components/ui/card";
import type { View } from "@/components/view/view";
import type { BarsEvidence, Finding, SeriesEvidence, Unit } from "@/lib/findings/types";
import { markers } from "@/lib/queries/markers";
import { SEVERITY_COLORS } from "./labels";

const CHART_UNITS: Record<Unit, ChartUnit> = {
  share: "percent",
  turns: "count",
  tokens: "count",
  bytes: "bytes",
  dollars: "dollars",
};

function written(unit: Unit, value: number): string {
  return `${UNITS[CHART_UNITS[unit]].exact(value)}${unit === "tokens" ? " tokens" : ""}`;
}

function Bars({ evidence: { bars, unit }, color }: { evidence: BarsEvidence; color: string }): ReactNode {
  const longest = Math.max(...bars.map(({ value }) => value)) || 1;
  return (
    <dl className="grid grid-cols-[fit-content(40%)_minmax(0,1fr)] items-center gap-x-3 gap-y-3">
      {bars.map(({ label, value, bad }) => (
        <div key={label} className="contents">
          <dt className={bad ? "wrap-anywhere font-medium" : "wrap-anywhere text-muted"}>{label}</dt>
          <dd className="flex flex-col-reverse gap-x-3 sm:flex-row sm:items-center">
            <Meter
              className="h-3 shrink-0 sm:grow"
              parts={[{ share: value / longest, color: bad ? color : REST_COLOR }]}
            />
            <span className={`whitespace-nowrap tabular-nums sm:w-32 sm:text-right ${bad ? "font-semibold" : ""}`}>
              {written(unit, value)}
            </span>
          </dd>
        </div>
      ))}
    </dl>
  );
}

async function Series({
  view,
  finding,
  evidence,
  color,
}: {
  view: View;
  finding: Finding;
  evidence: SeriesEvidence;
  color: string;
}): Promise<ReactNode> {
  const { points, interval, caption, unit } = evidence;
  const starts = points.map(({ start }) => Date.parse(start));
  const edges = [...starts, (starts.at(-1) ?? 0) + interval];
  const drawn =
    view.query.get("markers") === "off"
      ? []
      : await markers(view.data, { from: edges[0] ?? 0, to: edges.at(-1) ?? 0, filters: finding.place });
  const valuesWhere = (bad: boolean): (number | null)[] =>
    points.map((point) => (point.bad === bad ? point.value : null));
  const series = [
    { label: "During this finding", color, values: valuesWhere(true) },
    { label: "Other times", color: REST_COLOR, values: valuesWhere(false) },
  ];
  return (
    <TimeChart
      label={caption}
      axis={{ edges, tz: view.tz, markers: linkMarkers(view, drawn) }}
      unit={CHART_UNITS[unit]}
      series={series.filter(({ values }) => values.some((value) => value !== null))}
    />
  );
}

export function EvidenceCard({
  view,
  finding,
  className,
}: {
  view: View;
  finding: Finding;
  className?: string;
}): ReactNode {
  const { evidence } = finding;
  const color = SEVERITY_COLORS[finding.severity];
  const line = evidence.type === "series" && evidence.line;
  return (
    <Card
      title={evidence.caption}
      note={line && `${line.label}: ${written(evidence.unit, line.value)}`}
      className={className}
    >
      {evidence.type === "bars" ? (
        <Bars evidence={evidence} color={color} />
      ) : (
        <Series view={view} finding={finding} evidence={evidence} color={color} />
      )}
    </Card>
  );
}
