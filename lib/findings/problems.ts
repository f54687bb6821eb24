import type { Dataset, Selection } from "@/lib/queries/dataset";
import { countGroups } from "@/lib/queries/findings/impact";
import { MOST_RAW_ROWS } from "@/lib/queries/findings/kept/chunks";
import type { Settings } from "@/lib/settings/settings";
import { actionsSince, toTarget } from "./actions";
import { groupByProblem } from "./episode-groups";
import type { Episode } from "./episodes/episode";
import type { Episodes } from "./episodes/episodes";
import { type Circumstances, describeEpisode, describeFinding } from "./finding";
import { cutsAcrossPlaces, pickAcrossPlaces, writeFilters } from "./finding-turns";
import { describeProblems, type Member } from "./grouping";
import { addUp, type CountInRange, type EpisodeInRange, episodesInRange, isAt } from "./in-range";
import { groupsOf } from "./rates";
import { matchResponses } from "./responses";
import { listStandings } from "./standing";
import type { Problem } from "./types";

/** Where findings, and what people did about them, are kept. */
export interface FindingStores {
  settings: Settings;
  episodes: Episodes;
}

/** A rate among only the bad turns would always be 100%, so these two filters choose findings and not turns. */
export function withoutOutcome(selection: Selection): Selection {
  const { outcome: _outcome, stop_reason: _reason, ...filters } = selection.filters;
  return { ...selection, filters };
}

/** Stored episodes have their turns in memory. Those found on demand are counted by the engine. */
function chooseCounter(episodes: Episodes, data: Dataset, all: readonly Episode[], range: Selection): CountInRange {
  const among = pickAcrossPlaces(range.filters);
  if (cutsAcrossPlaces(among)) return (groups) => countGroups(data, among, groups, MOST_RAW_ROWS);
  return async (groups, arePieces) =>
    groups.some((sets) => sets.length > 0)
      ? (await episodes.counterFor(all))(groups, { range, readsLatest: arePieces })
      : [];
}

async function gatherFindings(
  count: CountInRange,
  inRange: readonly EpisodeInRange[],
  circumstances: Circumstances,
): Promise<Member[]> {
  const byFinding = groupsOf(inRange, ({ episode }) => episode.findingId);
  const wholes = byFinding.map((pieces) => ({ pieces, areApart: true }));
  const tallies = await addUp(count, wholes);
  return byFinding.map((own, index) => {
    const tally = tallies[index] ?? own[0];
    return {
      ...tally,
      finding: describeFinding(own, tally.impact, circumstances),
      latest: (own.at(-1) ?? own[0]).episode,
      episodes: own.map((each) => describeEpisode(each, circumstances.responses)),
    };
  });
}

/** The problems that these episodes make up in a selection. A finding goes with its latest episode there. */
export async function selectProblems(
  { settings, episodes }: FindingStores,
  data: Dataset,
  all: readonly Episode[],
  selection: Selection,
  now: number,
  isWanted: (episode: Episode) => boolean = () => true,
): Promise<Problem[]> {
  const { outcome } = selection.filters;
  const turns = withoutOutcome(selection);
  const { filters } = turns;
  const count = chooseCounter(episodes, data, all, turns);
  const wanted = all.filter(
    (episode) => isWanted(episode) && (!outcome || episode.narrowedTo?.outcome?.some((name) => outcome.includes(name))),
  );
  const inRange = await episodesInRange(count, wanted, turns);
  if (inRange.length === 0) return [];

  // An episode outside the range that goes on still bears on its problem's state.
  const bearing = [...inRange.map(({ episode }) => episode), ...all.filter(({ resolvedAt }) => resolvedAt === null)];
  const since = bearing.reduce((time, { firstSeen }) => Math.min(time, firstSeen), now);
  const responses = matchResponses(all, await actionsSince(settings, since), now);
  const members = await gatherFindings(count, inRange, { filters, responses, now });
  const byLatest = new Map(members.map((member) => [member.latest, member]));
  const nameMute = (episode: Episode): string | undefined => {
    const mute = responses.mute(episode);
    return mute && `${mute.at} ${mute.by}`;
  };
  const gathered = groupByProblem(all, nameMute).flatMap((group) => {
    const own = group.flatMap((episode) => byLatest.get(episode) ?? []);
    if (own.length === 0) return [];
    const whole = group.filter((episode) => isAt(episode, filters));
    return { members: own, whole, standings: listStandings(whole, responses) };
  });
  return describeProblems(count, gathered);
}

async function readEpisodes(episodes: Episodes, selection: Selection, now: number): Promise<readonly Episode[]> {
  if (!cutsAcrossPlaces(selection.filters)) return (await episodes.read()).episodes;
  const found = await episodes.findAmong(selection, now);
  episodes.memory.foundAmong.set(writeFilters(selection.filters), found);
  return found;
}

/**
 * What is known to be wrong with the selected turns, worst first. Pages, the API, alerts and reports all ask here.
 * Whoever needs it to cover the latest records calls `episodes.catchUp` first.
 */
export async function readProblems(
  { settings, episodes }: FindingStores,
  data: Dataset,
  selection: Selection,
  now: number = Date.now(),
): Promise<Problem[]> {
  const all = await readEpisodes(episodes, withoutOutcome(selection), now);
  const problems = await selectProblems({ settings, episodes }, data, all, selection, now);
  for (const { findings } of problems) {
    const targets = findings.map(toTarget);
    for (const [index, target] of targets.entries()) {
      episodes.memory.listed.set(target.id, { covered: index === 0 ? targets : [target], isHead: index === 0 });
    }
  }
  return problems;
}
