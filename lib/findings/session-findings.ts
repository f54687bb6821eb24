import type { Dataset } from "@/lib/queries/dataset";
import type { SessionPlace } from "@/lib/queries/sessions/locate";
import { MINUTE, type Span } from "@/lib/time/units";
import { severityRank } from "./kinds";
import { type FindingStores, selectProblems } from "./problems";
import type { Finding } from "./types";

/** A session's last compaction can come after its last turn. */
export function withAftermath({ from, to }: Span): Span {
  return { from, to: to + 5 * MINUTE };
}

/** The findings that name a session, as they stood for its own time, worst first. */
export async function readSessionFindings(
  { settings, episodes }: FindingStores,
  data: Dataset,
  place: SessionPlace,
  now: number,
): Promise<Finding[]> {
  const naming = (await episodes.read()).episodes.filter(
    ({ where, sessions = [], allSessions = [] }) =>
      where.service === place.service && (sessions.includes(place.session) || allSessions.includes(place.session)),
  );
  const problems = await selectProblems(settings, data, naming, { ...withAftermath(place), filters: {} }, now);
  return problems
    .flatMap(({ findings }) => findings)
    .sort((a, b) => severityRank(b.severity) - severityRank(a.severity));
}
