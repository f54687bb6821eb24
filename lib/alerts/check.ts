import { isDeepStrictEqual } from "node:util";
import { actionsInForce } from "@/lib/findings/actions";
import type { Episode } from "@/lib/findings/episodes/episode";
import { weekStart } from "@/lib/findings/evaluation/week";
import { selectProblems } from "@/lib/findings/problems";
import { readThresholds } from "@/lib/findings/thresholds";
import type { Problem } from "@/lib/findings/types";
import { type App, datasetOf, stateOf } from "@/lib/server/app";
import { listBudgets } from "@/lib/settings/budgets";
import type { Alert } from "@/lib/settings/generated/client";
import { NO_END } from "@/lib/time/units";
import { carryOut } from "./carry-out";
import { filterOf, toFilters } from "./channels";
import { watchedFrom } from "./current-problems";
import { linkToFinding } from "./link";
import { isLive } from "./live";
import { noticeOf } from "./notice";
import { type OpenAlert, planAlerts } from "./plan";
import { wakeSender } from "./sender";
import { watchFindings } from "./watch";
import { SETTLES_IN } from "./worsening";

interface LastCheck {
  /** When this process last finished one. */
  at: number;
  /** What the last that made plans went by. While it stays the same there is nothing new to say, until `wakeAt`. */
  seen?: { episodes: readonly Episode[]; rest: string; wakeAt: number };
}

export function lastCheck(app: App): LastCheck {
  return stateOf(app, "alert check", () => ({ at: Date.now() }));
}

function toOpenAlert(row: Alert): OpenAlert {
  const notice = noticeOf(row);
  const watch = row.watch === null ? watchFindings(row.findingIds as string[], notice) : JSON.parse(row.watch);
  return { muted: row.muted, watch, notice };
}

/** Until every week has been judged, an earlier week's episode may not be its finding's latest. */
function isRecent(episode: Episode, now: number): boolean {
  return isLive(episode, now) || Math.max(episode.span.to, episode.resolvedAt ?? 0) > weekStart(now);
}

async function compare(app: App, now: number): Promise<void> {
  const { settings, config } = app;
  // Read before the episodes are, so that a slow replica cannot undo a faster one's work with an older view.
  const channels = await settings.channel.findMany({ orderBy: { id: "asc" } });
  if (channels.length === 0) return;
  const { covered } = app.episodes.rounds;
  const [{ episodes, runs }, ...actionCounts] = await Promise.all([
    app.episodes.read(),
    // An action is only ever added or ended.
    settings.findingAction.count(),
    settings.findingAction.count({ where: { until: { lte: new Date(now) } } }),
  ]);
  const isComplete = covered !== undefined;
  const failedDetectors = runs.filter(({ error }) => error !== null).map(({ detector }) => detector);
  const unread = runs.flatMap(({ detector, unread = [] }) => unread.map((each) => ({ ...each, detector })));
  const rest = JSON.stringify([
    channels.map(({ id, revision }) => [id, revision]),
    actionCounts,
    [isComplete, failedDetectors, unread, covered?.given.thresholds, covered?.given.budgets, covered?.prices],
  ]);
  const { seen } = lastCheck(app);
  // The detector of silence stores a week again every minute, mostly with the same episodes.
  if (seen?.rest === rest && now < seen.wakeAt && isDeepStrictEqual(seen.episodes, episodes)) {
    seen.episodes = episodes;
    return;
  }

  const rows = Map.groupBy(await settings.alert.findMany({ orderBy: { id: "asc" } }), ({ channelId }) => channelId);
  const dueTimes: number[] = [];
  if (rows.size > 0 || episodes.some((episode) => isLive(episode, now))) {
    const [data, thresholds, budgets, actions] = await Promise.all([
      datasetOf(app),
      readThresholds(settings),
      listBudgets(settings),
      actionsInForce(settings, now),
    ]);
    const current = { thresholds, budgets, prices: data.prices };
    const shared = {
      now,
      isComplete,
      failedDetectors,
      unread,
      histories: Map.groupBy(
        isComplete ? episodes : episodes.filter((each) => isRecent(each, now)),
        ({ findingId }) => findingId,
      ),
      mutedFindings: new Set(actions.filter(({ action }) => action === "mute").map(({ findingId }) => findingId)),
      yardsticks: {
        current,
        judged: covered ? { ...covered.given, prices: covered.prices } : current,
      },
    };
    const byFilters = new Map<string, Problem[]>();
    for (const channel of channels) {
      const filters = toFilters(filterOf(channel));
      const key = JSON.stringify(filters);
      const selection = { from: watchedFrom(now), to: NO_END, filters };
      const problems = byFilters.get(key) ?? (await selectProblems(app, data, episodes, selection, now));
      byFilters.set(key, problems);
      const alerts = (rows.get(channel.id) ?? []).map(toOpenAlert);
      const plan = planAlerts(filterOf(channel), alerts, {
        ...shared,
        problems,
        linkTo: (finding) => linkToFinding(config.publicUrl, finding, filters, now),
      });
      await carryOut(settings, channel, alerts, plan, now);
      if (plan.notices.length + plan.quietNotices.length > 0) wakeSender(app);
      dueTimes.push(...plan.open.map(({ notice }) => Date.parse(notice.at) + SETTLES_IN).filter((time) => time > now));
    }
  }
  lastCheck(app).seen = { episodes, rest, wakeAt: dueTimes.reduce((a, b) => Math.min(a, b), NO_END) };
}

/** Compares the stored episodes with what each channel has been told, and queues the difference. */
export async function checkAlerts(app: App, now: number = Date.now()): Promise<void> {
  await compare(app, now);
  lastCheck(app).at = Date.now();
}
