import { Failure } from "@/lib/failure";
import type { Selection } from "@/lib/queries/dataset";
import { isPlaceField, type TurnSet } from "@/lib/queries/findings/turn-sets";
import { readParameters, single } from "@/lib/queries/parameters";
import { entriesOf, type Filters } from "@/lib/records/dimensions";
import type { Episode } from "./episodes/episode";
import type { Episodes } from "./episodes/episodes";
import { toTurnSets } from "./impacts";
import { clipEpisode, isAt, isSelected } from "./in-range";

/** The parameters by which a list or an explanation takes exactly a finding's turns. */
export const FINDING_PARAMETERS: readonly string[] = ["finding", "found_among"];

/** The filters that are not on a place's fields. What is found among their turns is not stored. */
export function pickAcrossPlaces(filters: Filters): Filters {
  return Object.fromEntries(entriesOf(filters).filter(([name]) => !isPlaceField(name)));
}

export function cutsAcrossPlaces(filters: Filters): boolean {
  return entriesOf(pickAcrossPlaces(filters)).length > 0;
}

/** The same text for the same filters. */
export function writeFilters(filters: Filters): string {
  const query = new URLSearchParams(
    entriesOf(filters).flatMap(([name, values]) => values.map((value) => [name, value])),
  );
  query.sort();
  return query.toString();
}

export function writeTurnSearch(id: string, filters: Filters): Record<string, string[]> {
  return { finding: [id], ...(cutsAcrossPlaces(filters) && { found_among: [writeFilters(filters)] }) };
}

async function findEpisodes(episodes: Episodes, id: string, found: Selection): Promise<readonly Episode[]> {
  if (!cutsAcrossPlaces(found.filters)) return (await episodes.read()).episodes;
  const remembered = episodes.memory.foundAmong.get(writeFilters(found.filters));
  const isThere = remembered?.some((episode) => episode.findingId === id && isSelected(episode, found));
  return remembered && isThere ? remembered : episodes.findAmong(found, Date.now());
}

/** The selection's turns that the finding in the query counts, or undefined if the query names none. */
export async function readFindingTurns(
  { episodes }: { episodes: Episodes },
  query: URLSearchParams,
  selection: Selection,
): Promise<TurnSet[] | undefined> {
  const id = single(query, "finding");
  if (id === undefined) return undefined;
  const { filters } = readParameters(new URLSearchParams(single(query, "found_among"))).selection;
  const found = { ...selection, filters };
  // A key for one service must not learn which findings another has.
  const own = (await findEpisodes(episodes, id, found)).filter(
    (episode) => episode.findingId === id && isAt(episode, { service: selection.filters.service }),
  );
  if (own.length === 0) throw new Failure(404, "There is no such finding, or no longer. List the findings again.");
  return own
    .filter((episode) => isSelected(episode, found))
    .flatMap((episode) => clipEpisode(episode, found))
    .flatMap(toTurnSets)
    .filter(({ places }) => places.length > 0)
    .map((set) => ({ ...set, filters: { ...pickAcrossPlaces(filters), ...set.filters } }));
}
