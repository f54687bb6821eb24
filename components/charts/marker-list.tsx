import { Flag } from "lucide-react";
import type { ReactNode } from "react";
import { QuietLink } from "@/components/ui/link";
import { counted } from "@/lib/text/figures";
import { shortTime } from "@/lib/text/times";
import type { TimeAxis } from "./time-axis";

const MOST_LISTED = 3;

type Markers = Omit<TimeAxis, "edges">;

function List({ label, markers, tz }: Markers & { label: string }): ReactNode {
  return (
    <ul aria-label={label} className="flex flex-wrap gap-x-4">
      {markers.map(({ ts, title, href }) => (
        <li key={`${ts}${title}`} className="wrap-anywhere py-1">
          <Flag size={12} className="mr-1 inline align-[-1px]" />
          {shortTime(ts, tz)}{" "}
          <span className="text-ink" title={href && "Compare before and after"}>
            <QuietLink href={href}>{title}</QuietLink>
          </span>
        </li>
      ))}
    </ul>
  );
}

export function MarkerList({ markers, tz }: Markers): ReactNode {
  if (markers.length === 0) return null;
  const earlier = markers.slice(0, -MOST_LISTED);
  return (
    <div className="flex flex-wrap gap-x-4 gap-y-1 text-muted text-xs">
      {earlier.length > 0 && (
        <details className="space-y-1 open:w-full">
          <summary className="cursor-pointer py-1">{counted(earlier.length, "earlier marker")}</summary>
          <List label="Earlier markers" markers={earlier} tz={tz} />
        </details>
      )}
      <List label="Markers" markers={markers.slice(-MOST_LISTED)} tz={tz} />
    </div>
  );
}
