import { randomUUID } from "node:crypto";
import type { Finding, Problem, ProblemPlace } from "@/lib/findings/types";
import { iso } from "@/lib/time/units";
import { findLivePlace, isAlarming, isGoingOn } from "./live";
import {
  type AlertSeverity,
  type Ending,
  listStages,
  type Notice,
  type ToldFinding,
  type ToldProblem,
  type Worsening,
} from "./notice";
import { withoutUser } from "./scope";

/** Of places, and of related findings. A problem can have thousands. */
export const MOST_LISTED = 25;

export interface Occasion {
  now: number;
  linkTo(finding: Finding): string;
}

function tellFinding(finding: Finding): ToldFinding {
  const { id, kind, severity, title, advice, turns, first_seen, last_seen, impact } = finding;
  const [scope, place] = [withoutUser(finding.scope), withoutUser(finding.place)];
  return { id, kind, severity, scope, place, title, advice, turns, first_seen, last_seen, impact };
}

function tellProblem({ title, impact, onset, ...problem }: Problem): ToldProblem {
  const places = problem.places.filter(isAlarming);
  return {
    title,
    impact,
    onset,
    places: places
      .slice(0, MOST_LISTED)
      .map(({ place, severity, state, turns }) => ({ place, severity, state, turns })),
    total_places: places.length,
    total_findings: problem.findings.filter(isAlarming).length,
  };
}

/** One of each kind comes first, so that a long list of one hides no other. */
function listRelated({ findings }: Problem, lead: Finding): ToldFinding[] {
  const others = findings.filter((each) => each !== lead && isAlarming(each) && each.state !== "resolved");
  const kinds = new Set([lead.kind]);
  const firsts = others.filter(({ kind }) => !kinds.has(kind) && kinds.add(kind));
  return [...new Set([...firsts, ...others])].slice(0, MOST_LISTED).map(tellFinding);
}

function describe(
  problem: Problem,
  lead: Finding,
  { now, linkTo }: Occasion,
): Pick<Notice, "at" | "problem" | "finding" | "related" | "url"> {
  return {
    at: iso(now),
    problem: tellProblem(problem),
    finding: tellFinding(lead),
    related: listRelated(problem, lead),
    url: linkTo(lead),
  };
}

function findLead({ findings, head }: Problem, place: ProblemPlace | undefined): Finding {
  return findings.find(({ id }) => id === place?.findings[0]) ?? head;
}

function raise(earlier: Notice, severity: AlertSeverity, { place }: Finding): Pick<Notice, "severity" | "raised"> {
  return { severity, raised: [...listStages(earlier).slice(1), { severity, place: withoutUser(place) }] };
}

/** `earlier` is the last message of an alert whose mute has ended. */
export function composeFiring(problem: Problem, occasion: Occasion, earlier?: Notice): Notice {
  const severity = problem.severity as AlertSeverity;
  // The head may be in a place that has since fallen silent.
  const lead = problem.findings.find(isGoingOn) ?? problem.head;
  const words = { event: "firing" as const, ...describe(problem, lead, occasion) };
  const worst = findLead(problem, findLivePlace(problem, ({ state }) => state === "open") ?? findLivePlace(problem));
  if (!earlier) {
    const opened = { at: words.at, kind: lead.kind, place: withoutUser(worst.place), severity };
    return { alertId: randomUUID(), severity, opened, ...words };
  }
  const isRaised = severity === "critical" && earlier.severity !== "critical";
  return { ...earlier, reason: undefined, ...words, ...(isRaised && raise(earlier, severity, worst)) };
}

/** It leads with `place`, where the news is, so that a receiver that routes by place tells the right people. */
export function composeWorsening(
  problem: Problem,
  { reason, place }: { reason: Worsening; place: ProblemPlace | undefined },
  occasion: Occasion,
  earlier: Notice,
): Notice {
  const lead = findLead(problem, place);
  const severity = reason === "critical" ? reason : earlier.severity;
  return {
    ...earlier,
    event: "worsened",
    reason,
    ...describe(problem, lead, occasion),
    ...raise(earlier, severity, lead),
  };
}

/** It names the finding that the channel was told of, with the final figures if `problem` still has them. */
export function composeEnding(
  problem: Problem | undefined,
  reason: Ending,
  occasion: Occasion,
  earlier: Notice,
): Notice {
  const lead = problem?.findings.find(({ id }) => id === earlier.finding.id) ?? problem?.head;
  const latest = problem && lead && describe(problem, lead, occasion);
  return { ...earlier, ...latest, event: "resolved", reason, at: iso(occasion.now), related: [] };
}
