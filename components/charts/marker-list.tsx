import { Flag } from "lucide-react";
import type { ReactNode } from "react";
import { count } from "@/lib/text/figures";
import { shortTime } from "@/lib/text/times";
import type { TimeAxis } from "./time-axis";

const MOST_LISTED = 3;

export function MarkerList({ markers, tz }: Omit<TimeAxis, "edges">): ReactNode {
  if (markers.length === 0) return null;
  return (
    <ul aria-label="Markers" className="flex flex-wrap gap-x-4 gap-y-1 text-muted text-xs">
      {markers.length > MOST_LISTED && <li>{count(markers.length - MOST_LISTED)} earlier, then</li>}
      {markers.slice(-MOST_LISTED).map(({ ts, title }) => (
        <li key={`${ts}${title}`} className="wrap-anywhere">
          <Flag size={12} className="mr-1 inline align-[-1px]" />
          {shortTime(ts, tz)} <span className="text-ink">{title}</span>
        </li>
      ))}
    </ul>
  );
}
