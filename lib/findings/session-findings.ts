import type { Dataset } from "@/lib/queries/dataset";
import type { SessionPlace } from "@/lib/queries/sessions/locate";
import { MINUTE, type Span } from "@/lib/time/units";
import type { Episode } from "./episodes/episode";
import { severityRank } from "./kinds";
import { type FindingStores, selectProblems } from "./problems";
import type { Finding } from "./types";

/** A session's last compaction can come after its last turn. */
export function withAftermath({ from, to }: Span): Span {
  return { from, to: to + 5 * MINUTE };
}

/** The findings that name a session, as they stood for its own time, worst first. */
export async function readSessionFindings(
  stores: FindingStores,
  data: Dataset,
  place: SessionPlace,
  now: number,
): Promise<Finding[]> {
  const namesIt = ({ where, sessions = [], allSessions = [] }: Episode): boolean =>
    where.service === place.service && (sessions.includes(place.session) || allSessions.includes(place.session));
  const { episodes } = await stores.episodes.read();
  const problems = await selectProblems(stores, data, episodes, { ...withAftermath(place), filters: {} }, now, namesIt);
  return problems
    .flatMap(({ findings }) => findings)
    .sort((a, b) => severityRank(b.severity) - severityRank(a.severity));
}
