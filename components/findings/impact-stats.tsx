import type { ReactNode } from "react";
import { TextLink } from "@/components/ui/link";
import { Stat, Stats } from "@/components/ui/stat";
import { ToneIcon } from "@/components/ui/tone";
import type { View } from "@/components/view/view";
import type { Located } from "@/lib/findings/respond";
import type { ProblemEpisode } from "@/lib/findings/types";
import { count, counted } from "@/lib/text/figures";
import { duration, shortTime } from "@/lib/text/times";
import { floorTo, HOUR, iso, NO_END, type Span } from "@/lib/time/units";
import { costOf } from "./labels";
import { turnsHref } from "./links";

/** From the first onset to the last sign, whatever the range. */
export function spanEpisodes(episodes: readonly ProblemEpisode[]): Span {
  return {
    from: episodes.reduce((time, { began }) => Math.min(time, Date.parse(began)), NO_END),
    to: episodes.reduce((time, { last_seen }) => Math.max(time, Date.parse(last_seen) + 1), 0),
  };
}

function isClipped({ selection }: View, { from, to }: Span): boolean {
  return from < selection.from || to > selection.to;
}

/** Says so when the range holds only part of what the page is about. */
export function ClippedNotice({ view, located: { problem, covered } }: { view: View; located: Located }): ReactNode {
  const ids = new Set(covered.map(({ id }) => id));
  const whole = spanEpisodes(problem.episodes.filter(({ finding }) => ids.has(finding)));
  if (!isClipped(view, whole)) return null;
  const { from, to } = view.selection;
  const outside = [
    whole.from < from && `began on ${shortTime(whole.from, view.tz)}, before this range`,
    whole.to > to && `went on until ${shortTime(whole.to, view.tz)}, after this range`,
  ].filter(Boolean);
  const wider = view.here({
    from: whole.from < from ? iso(floorTo(whole.from, HOUR)) : undefined,
    to: whole.to > to ? iso(floorTo(whole.to, HOUR) + HOUR) : undefined,
  });
  return (
    <p role="note" className="flex gap-2 rounded-lg border bg-surface px-3 py-2">
      <ToneIcon tone="info" className="mt-0.5" />
      <span>
        This {outside.join(", and ")}. Turns, users and cost count only the part inside it.{" "}
        <TextLink href={wider}>Show all of it</TextLink>
      </span>
    </p>
  );
}

export function ImpactStats({ view, located: { finding, problem } }: { view: View; located: Located }): ReactNode {
  const { impact } = finding;
  const turns = turnsHref(view, finding);
  const own = problem.episodes.filter((episode) => episode.finding === finding.id);
  const latest = spanEpisodes(own.slice(0, 1));
  const least = impact.at_least ? "≥ " : "";
  const unpriced = impact.unpriced_turns > 0 && `${counted(impact.unpriced_turns, "turn")} unpriced`;
  const [whole, part] =
    finding.turn_search === null && impact.turns > 0
      ? ["Times seen", "Times in this range"]
      : ["Turns affected", "Turns in this range"];
  return (
    <Stats>
      <Stat
        label={isClipped(view, spanEpisodes(own)) ? part : whole}
        value={least + count(impact.turns)}
        href={turns}
        detail={turns && "See the turns"}
      />
      <Stat
        label="Users affected"
        value={(impact.users === null ? "" : least) + count(impact.users)}
        href={impact.users !== null && turns}
        detail={impact.users === null && "Not known"}
      />
      <Stat
        label={impact.cost_is === "extra" ? "Extra cost" : "Cost of these turns"}
        value={costOf(impact)}
        href={impact.cost_usd !== null && turns}
        detail={unpriced}
      />
      <Stat
        label={finding.live && !finding.resolved_at ? "Going on for" : "Lasted"}
        value={duration(latest.to - latest.from)}
        detail={own.length > 1 ? `The latest of ${own.length} episodes` : finding.onset.at === null && "Or longer"}
      />
    </Stats>
  );
}
