import { type Episode, nameEpisode } from "@/lib/findings/episodes/episode";
import { isAt } from "@/lib/findings/in-range";
import { severityRank } from "@/lib/findings/kinds";
import type { Problem } from "@/lib/findings/types";
import { type Basis, fingerprintBasis, nameChange, type Yardsticks } from "./basis";
import { type ChannelFilter, toFilters } from "./channels";
import { composeEnding, composeFiring, composeWorsening, type Occasion } from "./compose";
import { type Followed, type Found, followEpisodes } from "./follow";
import { isAlarming, isLive } from "./live";
import type { Ending, Notice } from "./notice";
import { type Watch, watchEpisode } from "./watch";
import { findWorsening, measureReach } from "./worsening";

export interface OpenAlert {
  muted: boolean;
  watch: Watch;
  /** The last message about it. */
  notice: Notice;
}

/** What is known at one check. */
export interface Situation extends Found, Occasion {
  /** Those of the last 24 hours, among the channel's own places. */
  problems: readonly Problem[];
  mutedFindings: ReadonlySet<string>;
  /** As they are now, and as of the last whole evaluation. */
  yardsticks: { current: Yardsticks; judged: Yardsticks };
}

export interface Plan {
  /** The channel's open alerts from now on. */
  open: OpenAlert[];
  notices: Notice[];
  /** Endings of muted problems, which only a receiver that holds alerts open needs. */
  quietNotices: Notice[];
}

type Tracked = OpenAlert & Followed;
type Watchers = ReadonlyMap<Episode, Tracked[]>;

/** The latest episode of each of a problem's findings. */
type Members = ReadonlyMap<Problem, Episode[]>;

const isOpen = ({ resolvedAt }: Episode): boolean => resolvedAt === null;
const isPressing = (episode: Episode): boolean => isOpen(episode) && isAlarming(episode);

function listEpisodes({ findings }: Problem, { histories }: Found): Episode[] {
  return findings.flatMap(
    ({ id, episode }) => histories.get(id)?.findLast((each) => nameEpisode(each) === episode) ?? [],
  );
}

function fingerprintFor({ opened }: Notice, yardsticks: Yardsticks): Basis {
  return fingerprintBasis(yardsticks, opened);
}

/** Why the alert is over, if it is. One that has sunk to a note goes on, unless a new setting made it one. */
function findEnding(
  { episodes, unknown, hasLost, watch, notice }: Tracked,
  { yardsticks }: Situation,
): Ending | undefined {
  const open = episodes.filter(isOpen);
  if (unknown.length > 0 || open.some(isAlarming)) return undefined;
  if (open.length === 0 && !hasLost) return "recovered";
  const change = nameChange(watch.basis, fingerprintFor(notice, yardsticks.current));
  return open.length > 0 && change === "records" ? undefined : change;
}

/**
 * The alerts that speak for a problem: several, if it grew out of several. The first takes in what joins it. One whose
 * places have all fallen silent does not speak for a relapse elsewhere.
 */
function findCovering(own: readonly Episode[], watchers: Watchers, now: number): Tracked[] {
  const findWatching = (episodes: Episode[]): Tracked[] => [
    ...new Set(episodes.flatMap((each) => watchers.get(each) ?? [])),
  ];
  const live = own.filter((episode) => isLive(episode, now));
  const current = findWatching(live);
  const covering =
    current.length > 0 || live.some(({ reopened }) => reopened) ? current : findWatching(own.filter(isOpen));
  const rank = ({ muted, notice }: Tracked): string => `${Number(muted)} ${notice.opened.at} ${notice.alertId}`;
  return covering.sort((a, b) => (rank(a) < rank(b) ? -1 : 1));
}

/** Another alert's episode that has fallen silent may never end, and would hold this one open too. */
function listJoining(own: readonly Episode[], watchers: Watchers, now: number): Episode[] {
  return own.filter((episode) => isLive(episode, now) || (isPressing(episode) && !watchers.has(episode)));
}

function indexByEpisode(alerts: readonly Tracked[]): Watchers {
  const watchers = new Map<Episode, Tracked[]>();
  for (const alert of alerts) {
    for (const episode of alert.episodes) watchers.set(episode, [...(watchers.get(episode) ?? []), alert]);
  }
  return watchers;
}

function listFindings({ episodes, unknown }: Tracked): string[] {
  return [...new Set([...episodes.map(({ findingId }) => findingId), ...unknown.map(({ finding }) => finding)])];
}

function isMuted({ episodes, unknown }: Tracked, { mutedFindings }: Situation): boolean {
  const pressing = episodes.filter(isPressing);
  const ids = [...pressing.map(({ findingId }) => findingId), ...unknown.map(({ finding }) => finding)];
  return ids.length > 0 && ids.every((id) => mutedFindings.has(id));
}

function toOpenAlert(alert: Tracked, situation: Situation): OpenAlert {
  const { episodes, unknown, watch, notice } = alert;
  const isBorneOut = situation.isComplete && episodes.some(isPressing);
  const basis = isBorneOut ? fingerprintFor(notice, situation.yardsticks.judged) : watch.basis;
  const muted = alert.muted || isMuted(alert, situation);
  return { muted, notice, watch: { ...watch, basis, episodes: [...episodes.map(watchEpisode), ...unknown] } };
}

function endAlert(alert: Tracked, ending: Ending, members: Members, situation: Situation): Notice {
  const own = new Set(alert.episodes);
  const [problem] =
    [...members].find(([{ state }, episodes]) => state === "resolved" && episodes.some((each) => own.has(each))) ?? [];
  const findingIds = [...new Set([...alert.watch.episodes.map(({ finding }) => finding), ...listFindings(alert)])];
  return {
    ...composeEnding(ending === "recovered" ? problem : undefined, ending, situation, alert.notice),
    findingIds,
  };
}

/** What there is to say about a live problem, through the first of its alerts or a new one. */
function findNews(
  problem: Problem,
  covering: readonly Tracked[],
  { severity }: ChannelFilter,
  situation: Situation,
): Notice | undefined {
  const [first, ...rest] = covering;
  if (!first)
    return severityRank(problem.severity) >= severityRank(severity) ? composeFiring(problem, situation) : undefined;
  // A mute that ends is lifted only by new evidence, which is then told afresh.
  if (first.muted) return composeFiring(problem, situation, first.notice);
  const worsening = findWorsening(problem, [first, ...rest.filter(({ muted }) => !muted)], situation.now);
  return worsening && composeWorsening(problem, worsening, situation, first.notice);
}

/** What one channel should be told, given what it has been told so far. Doing it and asking again gives nothing new. */
export function planAlerts(filter: ChannelFilter, alerts: readonly OpenAlert[], situation: Situation): Plan {
  const { now, problems, mutedFindings } = situation;
  const filters = toFilters(filter);
  const watched = alerts.map(({ watch }) => watch.episodes);
  const followed = followEpisodes(watched, situation, (episode) => isAt(episode, filters));
  const tracked = alerts.map((alert, index): Tracked => ({ ...alert, ...(followed[index] as Followed) }));
  const members: Members = new Map(problems.map((problem) => [problem, listEpisodes(problem, situation)]));
  const watchers = indexByEpisode(tracked);
  const plan: Plan = { open: [], notices: [], quietNotices: [] };

  for (const [problem, own] of members) {
    const covering = findCovering(own, watchers, now);
    const joining = listJoining(own, watchers, now);
    let [alert] = covering;
    if (alert) {
      alert.episodes = [...new Set([...alert.episodes, ...joining])];
      alert.watch = { ...alert.watch, told: alert.watch.told ?? measureReach(problem) };
    }
    const notice = problem.live && !problem.muted && findNews(problem, covering, filter, situation);
    if (!notice) continue;
    if (!alert) {
      const watch = { episodes: [], basis: fingerprintFor(notice, situation.yardsticks.judged), told: null };
      alert = { muted: false, notice, watch, episodes: joining, unknown: [], hasLost: false };
      tracked.push(alert);
    }
    alert.muted = false;
    alert.notice = { ...notice, findingIds: listFindings(alert) };
    alert.watch = { ...alert.watch, told: measureReach(problem, alert.watch.told?.envs) };
    plan.notices.push(alert.notice);
  }

  const endings: Notice[] = [];
  for (const alert of tracked) {
    const ending = findEnding(alert, situation);
    const notice = ending && endAlert(alert, ending, members, situation);
    const mutes = notice?.findingIds?.map((id) => mutedFindings.has(id)) ?? [];
    if (!notice) plan.open.push(toOpenAlert(alert, situation));
    else if (alert.muted ? mutes.some(Boolean) : mutes.every(Boolean)) plan.quietNotices.push(notice);
    else endings.push(notice);
  }
  // An episode's end is told before its relapse.
  return { ...plan, notices: [...endings, ...plan.notices] };
}
