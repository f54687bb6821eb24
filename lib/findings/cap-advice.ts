import { Replay } from "@/lib/queries/caps/replay";
import { kindKey, likeTurnsFrom, readReplies } from "@/lib/queries/caps/replies";
import { planTrial, type Suggestion, suggestCap } from "@/lib/queries/caps/suggest";
import { bucketAt } from "@/lib/queries/findings/timeline";
import { filtersCovering } from "@/lib/records/dimensions";
import { count, percent } from "@/lib/text/figures";
import { describeLength, findLimit } from "./cut-causes";
import { type Activity, activities, type Facts } from "./facts";
import type { RateEpisode } from "./rate-faults";

/** An episode that goes on at one place, whose replies are cut by this cap, or by a default as high. */
interface Capped {
  episode: RateEpisode;
  place: Activity["place"];
  cap: number;
}

function describe({ cap, why, trial }: Suggestion, threshold: number): string {
  if (cap)
    return ` Like turns under a higher cap show that ${count(cap)} tokens would bring cuts under ${percent(threshold)}.`;
  if (why === "other_limits")
    return ` No cap alone would bring cuts under ${percent(threshold)}, since other limits cut replies too.`;
  if (!trial) return "";
  return ` The logs cannot tell how high a cap is enough; a trial of about ${count(trial.turns)} turns at ${count(trial.cap)} would.`;
}

async function suggestCaps({ data, timeline, thresholds }: Facts, all: readonly Capped[]): Promise<Suggestion[]> {
  if (all.length === 0) return [];
  const starts = all.flatMap(({ episode: { span } }) => [likeTurnsFrom(span.from), span.from]);
  const places = all.map(({ place }) => place);
  const filters = { ...timeline.filters, ...filtersCovering(places, ["service", "route", "model"]) };
  const selection = { from: starts.reduce((a, b) => Math.min(a, b)), to: timeline.to, filters };
  const caps = [...new Set(all.map(({ cap }) => cap))];
  const byKind = Map.groupBy(await readReplies(data, selection, { limits: thresholds, starts, caps }), kindKey);
  return all.map(({ episode: { span, thresholds }, place, cap }) => {
    const like = (byKind.get(kindKey(place)) ?? []).filter(({ start }) => start >= likeTurnsFrom(span.from));
    const replay = new Replay(like, ({ env, start }) => env === place.env && start >= span.from);
    return suggestCap(replay, thresholds.truncation_rate, cap);
  });
}

/** For the episodes that a higher cap could end, a sentence on how high, to follow their advice. */
export async function adviseOnCaps(facts: Facts, episodes: readonly RateEpisode[]): Promise<Map<RateEpisode, string>> {
  const capped = episodes.flatMap((episode): Capped | [] => {
    const limit = findLimit(episode.latest, episode.thresholds);
    const cap = limit.cause === "uncapped" ? describeLength(episode.latest).tokens : limit.cause === "cap" && limit.cap;
    const place = episode.where.route !== undefined && episode.members[0]?.place;
    return place && cap && episode.history.resolvedAt === null ? { episode, place, cap } : [];
  });
  if (capped.length === 0) return new Map();

  // Where no like reply got past the cap, there is nothing to read.
  const byKind = Map.groupBy(await facts.read(activities), ({ place }) => kindKey(place));
  const hasLonger = ({ episode, place, cap }: Capped): boolean => {
    const first = bucketAt(facts.timeline, likeTurnsFrom(episode.span.from));
    const like = byKind.get(kindKey(place)) ?? [];
    return like.some(({ series }) => series.longest.some((tokens, bucket) => bucket >= first && tokens > cap + 1));
  };
  const { read = [], blind = [] } = Object.groupBy(capped, (each) => (hasLonger(each) ? "read" : "blind"));
  const suggestions = await suggestCaps(facts, read);

  const advice = new Map<RateEpisode, string>();
  for (const [index, { episode, cap }] of read.entries()) {
    const suggestion = suggestions[index];
    // A cap that was raised just now may be enough already.
    if (suggestion && (suggestion.cap ?? Number.POSITIVE_INFINITY) > cap) {
      advice.set(episode, describe(suggestion, episode.thresholds.truncation_rate));
    }
  }
  for (const { episode, cap } of blind) {
    const { truncation_rate } = episode.thresholds;
    if (episode.share < truncation_rate) continue;
    const trial = planTrial(cap, episode.share, truncation_rate);
    advice.set(episode, describe({ why: "cannot_tell", trial }, truncation_rate));
  }
  return advice;
}
