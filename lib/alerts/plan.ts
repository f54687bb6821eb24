import { randomUUID } from "node:crypto";
import { severityRank } from "@/lib/findings/kinds";
import type { Finding, Problem } from "@/lib/findings/types";
import { DAY, iso, MINUTE } from "@/lib/time/units";
import type { ChannelFilter } from "./channels";
import type { AlertEvent, AlertSeverity, Notice, ToldFinding } from "./notice";
import { mayShareTurns } from "./scope";

/** A finding on the edge of a threshold comes and goes, so it must stay away this long to count as gone. */
export const GONE_AFTER = 15 * MINUTE;

/** An alert whose place has been silent for this long is forgotten, with no claim that it resolved. */
const FORGOTTEN_AFTER = 7 * DAY;

export interface OpenAlert {
  findingIds: string[];
  muted: boolean;
  missingSince: number | null;
  /** The last message about it. */
  notice: Notice;
}

/** What is known at one check. */
export interface Situation {
  now: number;
  problems: readonly Problem[];
  linkTo(finding: Finding): string;
  /** Whether the place of an alert whose findings are missing has had turns lately. */
  hasTraffic(alert: OpenAlert): boolean;
}

export interface Plan {
  /** The channel's open alerts from now on. */
  open: OpenAlert[];
  notices: Notice[];
  /** Resolutions of muted problems, which only a receiver that holds alerts open needs. */
  quietNotices: Notice[];
}

const alerting = (problem: Problem): Finding[] => problem.findings.filter(({ severity }) => severity !== "info");

function told(finding: Finding): ToldFinding {
  const { id, kind, severity, scope, place, title, advice, turns, first_seen, last_seen, impact } = finding;
  return { id, kind, severity, scope, place, title, advice, turns, first_seen, last_seen, impact };
}

function wants({ env, service, severity }: ChannelFilter, problem: Problem): boolean {
  const filters = { ...(env.length > 0 && { env }), ...(service.length > 0 && { service }) };
  return (
    severityRank(problem.severity) >= severityRank(severity) &&
    alerting(problem).some(({ place }) => mayShareTurns(filters, place))
  );
}

const isLoud = (problem: Problem): boolean => problem.live && !problem.muted;

const isLiveAndCritical = (problem: Problem): boolean =>
  problem.findings.some(({ live, severity, state }) => live && severity === "critical" && state !== "resolved");

function noticeAbout(problem: Problem, event: AlertEvent, { now, linkTo }: Situation, earlier?: Notice): Notice {
  const { head } = problem;
  const severity = earlier?.severity === "critical" ? "critical" : (problem.severity as AlertSeverity);
  return {
    alertId: earlier?.alertId ?? randomUUID(),
    event,
    severity,
    opened: earlier?.opened ?? { at: iso(now), kind: head.kind, place: head.place, severity },
    at: iso(now),
    finding: told(head),
    related: alerting(problem)
      .filter(({ id, state }) => id !== head.id && state !== "resolved")
      .map(told),
    url: linkTo(head),
  };
}

/** It names the finding that the channel was told of, with its final figures if it is still in view. */
function resolution({ notice }: OpenAlert, problems: readonly Problem[], { now, linkTo }: Situation): Notice {
  const finding = problems.flatMap(({ findings }) => findings).find(({ id }) => id === notice.finding.id);
  const latest = finding && { finding: told(finding), url: linkTo(finding) };
  return { ...notice, ...latest, event: "resolved", at: iso(now), related: [] };
}

/** What one channel should be told, given what it has been told so far. Doing it and asking again gives nothing new. */
export function planAlerts(filter: ChannelFilter, alerts: readonly OpenAlert[], situation: Situation): Plan {
  const { now, problems } = situation;
  const problemWith = new Map(problems.flatMap((problem) => problem.findings.map(({ id }) => [id, problem] as const)));
  const problemsOf = ({ findingIds }: OpenAlert): Problem[] => [
    ...new Set(findingIds.flatMap((id) => problemWith.get(id) ?? [])),
  ];
  const plan: Plan = { open: [], notices: [], quietNotices: [] };
  const ongoing: OpenAlert[] = [];

  for (const alert of alerts) {
    const own = problemsOf(alert);
    const missingSince = own.length === 0 ? (alert.missingSince ?? now) : null;
    const missingFor = now - (missingSince ?? now);
    const over =
      missingSince === null
        ? own.every(({ state }) => state === "resolved")
        : missingFor >= GONE_AFTER && situation.hasTraffic(alert);
    const quiet = own.length === 0 ? alert.muted : own.every(({ muted }) => muted);
    if (over) (quiet ? plan.quietNotices : plan.notices).push(resolution(alert, own, situation));
    else if (missingFor < FORGOTTEN_AFTER) ongoing.push({ ...alert, missingSince });
  }

  // Two problems can grow into one, which then has two alerts. What one of them has said, the other does not repeat.
  const saidOf = new Map<Problem, AlertSeverity[]>();
  const record = (alert: OpenAlert): void => {
    for (const problem of problemsOf(alert))
      saidOf.set(problem, [...(saidOf.get(problem) ?? []), alert.notice.severity]);
  };
  const tell = (alert: OpenAlert): void => {
    plan.notices.push(alert.notice);
    plan.open.push(alert);
    record(alert);
  };
  for (const alert of ongoing) if (!alert.muted) record(alert);

  for (const alert of ongoing) {
    const own = problemsOf(alert).filter(({ state }) => state !== "resolved");
    const findingIds = [...new Set([...alert.findingIds, ...own.flatMap(alerting).map(({ id }) => id)])];
    const loud = own.filter(isLoud);
    const news = alert.muted
      ? loud.find((problem) => !saidOf.has(problem))
      : loud.find((problem) => isLiveAndCritical(problem) && !saidOf.get(problem)?.includes("critical"));
    if (news) {
      const notice = noticeAbout(news, alert.muted ? "firing" : "worsened", situation, alert.notice);
      tell({ ...alert, findingIds, muted: false, notice });
    } else {
      // A mute that ends is lifted only by new evidence, which is then told afresh.
      const muted = alert.muted ? loud.length === 0 : own.length > 0 && own.every((problem) => problem.muted);
      plan.open.push({ ...alert, findingIds, muted });
    }
  }

  for (const problem of problems) {
    if (!isLoud(problem) || saidOf.has(problem) || !wants(filter, problem)) continue;
    const findingIds = alerting(problem).map(({ id }) => id);
    tell({ findingIds, muted: false, missingSince: null, notice: noticeAbout(problem, "firing", situation) });
  }
  return plan;
}
