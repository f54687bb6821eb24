import type { Shortlist } from "@/lib/queries/findings/candidates";
import type { Place } from "@/lib/queries/findings/series";
import { type SessionSize, type Sign, sessionCandidates } from "@/lib/queries/findings/session-signs";
import type { WindowRow } from "@/lib/queries/windows/row";
import { windows } from "@/lib/queries/windows/windows";
import type { Facts } from "./facts";

/** A row of the Windows page, and where it is. */
export type PlacedRow = WindowRow & { place: Place };

/** A key by which rows and activities find each other. */
export function namePlace({ env, service, route, model }: Place): string {
  return JSON.stringify([env, service, route, model]);
}

export async function windowRows({ data, selection, now }: Facts): Promise<PlacedRow[]> {
  return (await windows(data, selection, false, now)).map((row) => {
    return {
      ...row,
      place: { env: row.env ?? "", service: row.service, route: row.route ?? "", model: row.model ?? "" },
    };
  });
}

function signs({ data, timeline, thresholds, now }: Facts): ReturnType<typeof sessionCandidates> {
  return sessionCandidates(data, timeline, thresholds, now);
}

export async function sessionsShowing(facts: Facts, sign: Sign): Promise<Shortlist<SessionSize>> {
  return (await facts.read(signs))(sign);
}
