import type { Candidate } from "@/lib/queries/findings/chain-turns";
import type { Place } from "@/lib/queries/findings/series";
import { type Peers, type Sign, sessionCandidates, sessionPeers } from "@/lib/queries/findings/session-signs";
import { type Spending, spending } from "@/lib/queries/findings/spending";
import type { WindowRow } from "@/lib/queries/windows/row";
import { windows } from "@/lib/queries/windows/windows";
import { activities, type Facts } from "./facts";

/** A row of the Windows page, and where it is. */
export type PlacedRow = WindowRow & { place: Place };

export async function windowRows({ data, selection }: Facts): Promise<PlacedRow[]> {
  return (await windows(data, selection, false)).map((row) => {
    return {
      ...row,
      place: { env: row.env ?? "", service: row.service, route: row.route ?? "", model: row.model ?? "" },
    };
  });
}

function signs({ data, timeline, thresholds }: Facts): ReturnType<typeof sessionCandidates> {
  return sessionCandidates(data, timeline, thresholds);
}

export async function sessionsShowing(facts: Facts, sign: Sign): Promise<Candidate[]> {
  return (await facts.read(signs)).filter((candidate) => candidate.sign === sign);
}

/** By place, for the places of the sessions that are judged against their peers. */
export async function peersByPlace(facts: Facts): Promise<Map<number, Peers>> {
  const [candidates, all] = await Promise.all([facts.read(signs), facts.read(activities)]);
  const places = new Set(
    candidates.filter(({ sign }) => ["heavy_start", "busy", "costly"].includes(sign)).map(({ place }) => place),
  );
  const services = new Set(all.filter(({ key }) => places.has(key)).map(({ place }) => place.service));
  const peers = await sessionPeers(facts.data, facts.timeline, [...services], facts.thresholds);
  return new Map(peers.map((row) => [row.place, row]));
}

export function routeSpending({ data, timeline }: Facts): Promise<Spending> {
  return spending(data, timeline);
}
