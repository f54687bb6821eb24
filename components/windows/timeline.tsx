import clsx from "clsx";
import { Flag, Power } from "lucide-react";
import type { ReactNode } from "react";
import type { Marker } from "@/lib/queries/markers";
import type { WindowPeriod } from "@/lib/queries/windows/periods";
import type { WindowRow } from "@/lib/queries/windows/row";
import { compact, count, counted } from "@/lib/text/figures";
import { shortTime } from "@/lib/text/times";
import type { Span } from "@/lib/time/units";

const MOST_NAMED = 4;

interface Lane {
  label: string;
  size: number;
  periods: WindowPeriod[];
}

/** One for each size, the largest first, so that instances which differ at one time all show. */
function listLanes(periods: readonly WindowPeriod[], side: "declared" | "runtime", label: string): Lane[] {
  return [...Map.groupBy(periods, (period) => period[side])]
    .flatMap(([size, own]) => (size === null ? [] : { label, size, periods: own }))
    .sort((a, b) => b.size - a.size);
}

interface TimelineProps {
  row: WindowRow;
  span: Span;
  tz: string;
  /** Those of the row's service. */
  markers: readonly Pick<Marker, "ts" | "title">[];
}

/** What was declared against what was used over time, under the starts and deploys that changed either. */
export function WindowTimeline({ row, span, tz, markers }: TimelineProps): ReactNode {
  const { periods, starts } = row.evidence;
  const place = (time: number): number => (100 * (Math.max(time, span.from) - span.from)) / (span.to - span.from);
  const declared = listLanes(periods, "declared", "Declared");
  const events = [
    ...starts.map(({ ts, version }) => ({ ts: Date.parse(ts), title: `${version ?? "It"} started`, Icon: Power })),
    ...markers.map(({ ts, title }) => ({ ts, title, Icon: Flag })),
  ]
    .filter(({ ts }) => ts >= span.from)
    .sort((a, b) => a.ts - b.ts);

  function bar(period: WindowPeriod, lane: Lane): ReactNode {
    const [left, right] = [place(Date.parse(period.from)), place(Date.parse(period.to))];
    const color = declared.includes(lane) ? "bg-series-3" : period.mismatched ? "bg-warning-fill" : "bg-series-1";
    return (
      <span
        key={`${period.from} ${period.declared} ${period.runtime}`}
        title={`${counted(period.turns, "turn")}, ${shortTime(period.from, tz)} to ${shortTime(period.to, tz)}`}
        className={clsx("inset-y-1.5 min-w-1 rounded-xs", color)}
        style={{ left: `${left}%`, width: `${right - left}%` }}
      />
    );
  }

  return (
    <figure
      aria-label="Windows over time"
      className="grid grid-cols-[auto_minmax(0,1fr)] items-center gap-x-3 border-b pb-3"
    >
      <span className="relative col-start-2 h-4 text-muted empty:hidden">
        {events.map(({ ts, title, Icon }) => (
          <span
            key={`${ts} ${title}`}
            title={`${shortTime(ts, tz)} ${title}`}
            className="absolute -translate-x-1/2 bg-surface"
            style={{ left: `${place(ts)}%` }}
          >
            <Icon size={12} />
          </span>
        ))}
      </span>
      {[...declared, ...listLanes(periods, "runtime", "Run time")].map((lane) => (
        <div key={`${lane.label} ${lane.size}`} className="contents">
          <span className="col-start-1 flex justify-between gap-2 text-muted">
            {lane.label}
            <span title={count(lane.size)} className="font-medium text-ink tabular-nums">
              {compact(lane.size)}
              {!declared.includes(lane) && lane.periods.some(({ mismatched }) => mismatched) && (
                <span className="text-warning"> ≠</span>
              )}
            </span>
          </span>
          <span className="relative h-6 *:absolute">
            <span className="inset-x-0 inset-y-1.5 rounded-xs bg-sunken" />
            {lane.periods.map((period) => bar(period, lane))}
            {events.map(({ ts, title }) => (
              <span
                key={`${ts} ${title}`}
                className="inset-y-0 border-muted border-l border-dashed"
                style={{ left: `${place(ts)}%` }}
              />
            ))}
          </span>
        </div>
      ))}
      <span className="col-start-2 flex justify-between text-muted text-xs">
        <span>{shortTime(span.from, tz)}</span>
        <span>{shortTime(span.to, tz)}</span>
      </span>
      <figcaption className="wrap-anywhere col-span-full mt-1 flex flex-wrap gap-x-4 gap-y-1 text-muted text-xs empty:hidden">
        {events.length > MOST_NAMED && <span>{count(events.length - MOST_NAMED)} earlier, then</span>}
        {events.slice(-MOST_NAMED).map(({ ts, title, Icon }) => (
          <span key={`${ts} ${title}`}>
            <Icon size={12} className="mr-1 inline align-[-1px]" />
            {shortTime(ts, tz)} <span className="text-ink">{title}</span>
          </span>
        ))}
      </figcaption>
    </figure>
  );
}
