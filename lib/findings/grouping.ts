import { PLACE_FIELDS } from "@/lib/queries/findings/series";
import { isPlaceField } from "@/lib/queries/findings/turn-sets";
import { entriesOf } from "@/lib/records/dimensions";
import { type Episode, startTime } from "./episodes/episode";
import { addUp, type CountInRange, type Pieces, type Tally } from "./in-range";
import { KINDS, severityRank } from "./kinds";
import { groupsOf } from "./rates";
import { headFirst, isNote, isOver, judgeState, type Standing } from "./standing";
import { writeProblemTitle } from "./titles";
import type { Finding, Impact, Problem, ProblemEpisode, ProblemPlace } from "./types";

/** What a range holds of one finding. */
export interface Member extends Tally {
  finding: Finding;
  /** Its latest episode there. */
  latest: Episode;
  episodes: ProblemEpisode[];
}

type Members = readonly [Member, ...Member[]];

/** The findings of one problem in a range, and all its episodes that the reader may see, in the range or not. */
export interface Gathered {
  members: readonly Member[];
  whole: readonly Episode[];
  /** Of the whole, so that no range changes a state. */
  standings: readonly Standing[];
}

/** The head comes first. */
type Sorted = Gathered & { members: Members };

const namePlace = ({ where }: Episode): string => JSON.stringify(PLACE_FIELDS.map((name) => where[name] ?? null));

function describePlace(members: Members, standings: readonly Standing[], { turns }: Impact): ProblemPlace {
  const { place, severity } = members[0].finding;
  return {
    place: Object.fromEntries(entriesOf(place).filter(([name]) => isPlaceField(name))),
    severity,
    state: judgeState(standings),
    turns,
    findings: members.map(({ finding }) => finding.id),
  };
}

function worstPlaceFirst(a: ProblemPlace, b: ProblemPlace): number {
  return isOver(a) - isOver(b) || severityRank(b.severity) - severityRank(a.severity) || b.turns - a.turns;
}

function describeProblem({ members, whole, standings }: Sorted, impact: Impact, places: ProblemPlace[]): Problem {
  const findings = members.map(({ finding }) => finding);
  const { finding: head, latest } = members[0];
  const [first = latest] = whole.toSorted((a, b) => isNote(a) - isNote(b) || startTime(a) - startTime(b));
  const figures = { head, findings, places: places.toSorted(worstPlaceFirst), impact, onset: first.onset };
  return {
    id: head.id,
    title: writeProblemTitle(figures),
    ...figures,
    episodes: members
      .flatMap(({ episodes }) => episodes)
      .sort((a, b) => Number(a.began < b.began) - Number(a.began > b.began)),
    severity: head.severity,
    state: judgeState(standings),
    muted: head.mute !== null,
    live: findings.some((finding) => finding.live && !isNote(finding) && !isOver(finding)),
    first_seen: findings.map((finding) => finding.first_seen).sort()[0] ?? head.first_seen,
    last_seen:
      findings
        .map((finding) => finding.last_seen)
        .sort()
        .at(-1) ?? head.last_seen,
  };
}

function worstFirst(a: Problem, b: Problem): number {
  // Only turns that went wrong count: every turn of a route is not worse than a few broken ones.
  const reach = ({ findings, impact }: Problem): number =>
    findings.every(({ scope }) => scope.outcome)
      ? impact.turns
      : findings.reduce((most, { scope, turns }) => Math.max(most, scope.outcome ? turns : 0), 0);
  return (
    Number(a.muted) - Number(b.muted) ||
    isOver(a) - isOver(b) ||
    severityRank(b.severity) - severityRank(a.severity) ||
    Number(a.state === "acknowledged") - Number(b.state === "acknowledged") ||
    Number(b.live) - Number(a.live) ||
    reach(b) - reach(a) ||
    KINDS.indexOf(a.head.kind) - KINDS.indexOf(b.head.kind) ||
    b.impact.turns - a.impact.turns ||
    (a.id < b.id ? -1 : 1)
  );
}

/** Findings of one fault are in different places, unless one is about a wider place than another. */
function toPieces(members: Members): Pieces {
  const faults = new Set(
    members.map(({ latest }) => JSON.stringify([latest.kind, latest.variant, Object.keys(latest.where).sort()])),
  );
  return { pieces: members, areApart: faults.size === 1 };
}

/** Makes problems of gathered findings, worst first. */
export async function describeProblems(count: CountInRange, all: readonly Gathered[]): Promise<Problem[]> {
  const toStanding = ({ latest, finding }: Member): Standing => ({ episode: latest, state: finding.state });
  const problems = all.map((gathered) => {
    const members = gathered.members.toSorted((a, b) => headFirst(toStanding(a), toStanding(b))) as [
      Member,
      ...Member[],
    ];
    return { ...gathered, members, places: groupsOf(members, ({ latest }) => namePlace(latest)) };
  });
  const lists = problems.flatMap(({ members, places }) => [members, ...places]);
  const tallies = await addUp(count, lists.map(toPieces));
  const impacts = new Map<Members, Impact | undefined>(lists.map((list, index) => [list, tallies[index]?.impact]));
  const total = (members: Members): Impact => impacts.get(members) ?? members[0].impact;
  return problems
    .map((problem) => {
      const byPlace = Map.groupBy(problem.standings, ({ episode }) => namePlace(episode));
      const places = problem.places.map((own) =>
        describePlace(own, byPlace.get(namePlace(own[0].latest)) ?? [], total(own)),
      );
      return describeProblem(problem, total(problem.members), places);
    })
    .sort(worstFirst);
}

export function needsAttention({ severity, state, muted }: Problem): boolean {
  return severity !== "info" && state !== "resolved" && !muted;
}
