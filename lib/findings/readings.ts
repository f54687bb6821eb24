import type { Lead } from "@/lib/queries/findings/chain-turns";
import type { Site } from "@/lib/queries/findings/pulse";
import { type Peers, type Sign, sessionLeads, sessionPeers } from "@/lib/queries/findings/session-signs";
import { type Spending, spending } from "@/lib/queries/findings/spending";
import type { WindowRow } from "@/lib/queries/windows/row";
import { windows } from "@/lib/queries/windows/windows";
import { type Survey, scenes } from "./survey";

/** A row of the Windows page, and where it is. */
export type PlacedRow = WindowRow & { site: Site };

export async function windowRows({ data, selection }: Survey): Promise<PlacedRow[]> {
  return (await windows(data, selection, false)).map((row) => {
    return {
      ...row,
      site: { env: row.env ?? "", service: row.service, route: row.route ?? "", model: row.model ?? "" },
    };
  });
}

function signs({ data, timeline, thresholds }: Survey): ReturnType<typeof sessionLeads> {
  return sessionLeads(data, timeline, thresholds);
}

export async function sessionsShowing(survey: Survey, sign: Sign): Promise<Lead[]> {
  return (await survey.read(signs)).filter((lead) => lead.sign === sign);
}

/** By site, for the sites of the sessions that are judged against their peers. */
export async function peersBySite(survey: Survey): Promise<Map<number, Peers>> {
  const [leads, all] = await Promise.all([survey.read(signs), survey.read(scenes)]);
  const sites = new Set(
    leads.filter(({ sign }) => ["heavy_start", "busy", "costly"].includes(sign)).map(({ site }) => site),
  );
  const services = new Set(all.filter(({ key }) => sites.has(key)).map(({ site }) => site.service));
  const peers = await sessionPeers(survey.data, survey.timeline, [...services], survey.thresholds);
  return new Map(peers.map((row) => [row.site, row]));
}

export function outlays({ data, timeline }: Survey): Promise<Spending> {
  return spending(data, timeline);
}
