import { MINUTE } from "@/lib/time/units";
import type { Figures } from "../figures";
import type { RateChart } from "./report";

/** The incident's buckets, with its markers and its fix. */
export function chartAxis({ buckets, span, incident, happenings }: Figures): RateChart["axis"] {
  const marked = happenings.filter(({ kind }) => kind === "marker").map(({ ts, title }) => ({ ts, title }));
  const fixedAt = incident.fixed_at === null ? undefined : Date.parse(incident.fixed_at);
  if (fixedAt !== undefined && !marked.some(({ ts }) => Math.abs(ts - fixedAt) < MINUTE))
    marked.push({ ts: fixedAt, title: "Fixed" });
  return {
    edges: [...buckets.map(({ from }) => from), span.to],
    tz: incident.tz,
    markers: marked.filter(({ ts }) => ts >= span.from && ts < span.to).sort((a, b) => a.ts - b.ts),
  };
}
