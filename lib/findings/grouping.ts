import { entriesOf } from "@/lib/records/dimensions";
import type { Outcome } from "@/lib/records/outcome";
import { KINDS, severityRank } from "./kinds";
import { groupsOf } from "./rates";
import type { Finding, Problem, State } from "./types";

export interface Member {
  finding: Finding;
  /** The outcomes of its turns, or undefined for any. */
  outcomes: readonly Outcome[] | undefined;
}

function meet(a: readonly string[] | undefined, b: readonly string[] | undefined): boolean {
  if (a?.length === 0 || b?.length === 0) return false;
  return !a || !b || a.some((value) => b.includes(value));
}

function shareTurns({ finding: a, outcomes: ofA }: Member, { finding: b, outcomes: ofB }: Member): boolean {
  return (
    meet(ofA, ofB) &&
    entriesOf(a.place).every(([name, values]) => meet(values, b.place[name])) &&
    a.spells.some((one) => b.spells.some((other) => one.from < other.to && other.from < one.to))
  );
}

function linked(all: readonly Member[]): Member[][] {
  let groups: Member[][] = [];
  for (const each of all) {
    const near = groups.filter((group) => group.some((other) => shareTurns(each, other)));
    groups = [...groups.filter((group) => !near.includes(group)), [each, ...near.flat()]];
  }
  return groups;
}

/** A note joins a problem, but never ties two together. */
function grouped(all: readonly Member[]): Member[][] {
  const isNote = ({ finding }: Member): boolean => finding.severity === "info";
  const groups = linked(all.filter((each) => !isNote(each)));
  const alone = all.filter(isNote).filter((note) => {
    const group = groups.find((members) => members.some((member) => !isNote(member) && shareTurns(note, member)));
    group?.push(note);
    return !group;
  });
  return [...groups, ...linked(alone)];
}

const isOver = (item: { state: State }): number => Number(item.state === "resolved");

function headFirst(a: Finding, b: Finding): number {
  return (
    Number(a.severity === "info") - Number(b.severity === "info") ||
    isOver(a) - isOver(b) ||
    severityRank(b.severity) - severityRank(a.severity) ||
    KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) ||
    (a.id < b.id ? -1 : 1)
  );
}

function problemOf(members: readonly Member[]): Problem {
  const findings = members.map(({ finding }) => finding).sort(headFirst);
  const head = findings[0] as Finding;
  return {
    id: head.id,
    head,
    findings,
    severity: head.severity,
    state: head.state,
    muted: head.mute !== null,
    live: findings.some((finding) => finding.live && finding.severity !== "info" && finding.state !== "resolved"),
    first_seen: findings.map((finding) => finding.first_seen).sort()[0] as string,
    last_seen: findings
      .map((finding) => finding.last_seen)
      .sort()
      .at(-1) as string,
  };
}

function worstFirst(a: Problem, b: Problem): number {
  // Only turns that went wrong count: every turn of a route is not worse than a few broken ones.
  const reach = ({ findings }: Problem): number =>
    Math.max(...findings.map(({ scope, turns }) => (scope.outcome ? turns : 0)));
  return (
    Number(a.muted) - Number(b.muted) ||
    isOver(a) - isOver(b) ||
    severityRank(b.severity) - severityRank(a.severity) ||
    Number(a.state === "acknowledged") - Number(b.state === "acknowledged") ||
    Number(b.live) - Number(a.live) ||
    reach(b) - reach(a) ||
    KINDS.indexOf(a.head.kind) - KINDS.indexOf(b.head.kind) ||
    b.head.turns - a.head.turns ||
    (a.id < b.id ? -1 : 1)
  );
}

/** Gathers findings into problems, worst first. Muting one finding never hides another, so the muted keep apart. */
export function problemsOf(all: readonly Member[]): Problem[] {
  return groupsOf(all, ({ finding }) => [finding.place.service, finding.mute === null])
    .flatMap(grouped)
    .map(problemOf)
    .sort(worstFirst);
}

export function needsAttention({ severity, state, muted }: Problem): boolean {
  return severity !== "info" && state !== "resolved" && !muted;
}
