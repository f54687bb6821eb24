import type { Site } from "@/lib/queries/findings/pulse";
import { type SessionSigns, sessionSigns } from "@/lib/queries/findings/session-signs";
import { type Spending, spending } from "@/lib/queries/findings/spending";
import type { WindowRow } from "@/lib/queries/windows/row";
import { windows } from "@/lib/queries/windows/windows";
import type { Survey } from "./survey";

/** A row of the Windows page, and where it is. */
export type PlacedRow = WindowRow & { site: Site };

export async function windowRows({ data, timeline: { range, filters } }: Survey): Promise<PlacedRow[]> {
  return (await windows(data, { ...range, filters }, false)).map((row) => {
    return {
      ...row,
      site: { env: row.env ?? "", service: row.service, route: row.route ?? "", model: row.model ?? "" },
    };
  });
}

export function signs({ data, timeline, thresholds }: Survey): Promise<SessionSigns[]> {
  return sessionSigns(data, timeline, thresholds);
}

export function outlays({ data, timeline }: Survey): Promise<Spending> {
  return spending(data, timeline);
}
