import type { ReactNode } from "react";
import { Card } from "@/components/ui/card";
import { QuietLink, TextLink } from "@/components/ui/link";
import { ToneIcon } from "@/components/ui/tone";
import type { View } from "@/components/view/view";
import { readAlertHistory } from "@/lib/alerts/sent-alerts";
import { KIND_NAMES, severityRank } from "@/lib/findings/kinds";
import { groupsOf } from "@/lib/findings/rates";
import type { Problem } from "@/lib/findings/types";
import { HIGHEST_LIMIT } from "@/lib/queries/parameters";
import { count, counted, listed } from "@/lib/text/figures";
import { duration, shortTime } from "@/lib/text/times";
import { NO_END } from "@/lib/time/units";
import { EpisodeList } from "./episode-list";
import { findingHref } from "./links";
import { listRuns, type Run } from "./runs";

const MOST_NAMED = 2;
const MOST_ANSWERS = 3;
const COLUMNS = "gap-x-5 px-4 md:grid-cols-[minmax(0,3fr)_7rem_7rem_minmax(0,2fr)_minmax(0,2fr)]";
const HEADERS = ["Problem", "Began", "Ended", "Alerted", "Answered"];

function Cell({ name, children }: { name: string; children: ReactNode }): ReactNode {
  return (
    <div className="wrap-anywhere min-w-0 space-y-0.5">
      <span className="block text-muted text-xs md:sr-only">{name} </span>
      {children}
    </div>
  );
}

function Entry({ children, aside }: { children: ReactNode; aside?: ReactNode }): ReactNode {
  return (
    <p>
      {children} <span className="block text-muted text-xs">{aside}</span>
    </p>
  );
}

function Subject({ view, run: { problem, episodes } }: { view: View; run: Run }): ReactNode {
  const ids = new Set(episodes.map(({ finding }) => finding));
  const findings = problem.findings.filter(({ id }) => ids.has(id));
  const [head = problem.head] = findings;
  const worst = episodes.reduce((a, b) => (severityRank(b.severity) > severityRank(a.severity) ? b : a));
  const name = (field: "env" | "service" | "route" | "model"): string => {
    const values = [...new Set(findings.flatMap(({ place }) => place[field] ?? []))].filter(Boolean).sort();
    return values.length > MOST_NAMED ? counted(values.length, field) : listed(values);
  };
  const facts = [name("route"), name("env"), name("model")];
  return (
    <div className="wrap-anywhere flex min-w-0 gap-2 max-md:col-span-2">
      <ToneIcon tone={worst.severity} className="mt-0.5" />
      <Entry aside={facts.filter(Boolean).join(" · ")}>
        <QuietLink href={findingHref(view, head)}>
          {KIND_NAMES[head.kind]} on {name("service") || "several services"}
        </QuietLink>
      </Entry>
    </div>
  );
}

/** One action on a problem is kept with each of its findings. */
function listAnswers({ episodes }: Run): { words: string; at: string; note: string | null }[] {
  const all = episodes.flatMap(({ acknowledgement: seen, mute }) => [
    ...(seen ? [{ words: `Acknowledged by ${seen.by}`, at: seen.at, note: seen.note }] : []),
    ...(mute ? [{ words: `Muted by ${mute.by}`, at: mute.at, note: mute.reason }] : []),
  ]);
  return groupsOf(all, ({ words }) => words)
    .map(([first]) => first)
    .sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
}

function RunRow({ view, run }: { view: View; run: Run }): ReactNode {
  const { began, ended, episodes, alerts } = run;
  const when = (time: string | number): string => shortTime(time, view.tz);
  const lastSeen = episodes.reduce((time, { last_seen }) => Math.max(time, Date.parse(last_seen)), 0);
  const answers = listAnswers(run);
  const nobody = <p className="text-muted">Nobody</p>;
  return (
    <li className={`grid grid-cols-2 gap-y-2 border-t py-2.5 ${COLUMNS}`}>
      <Subject view={view} run={run} />
      <Cell name="Began">
        <Entry aside={episodes[0].reopened && "came back"}>{when(began)}</Entry>
      </Cell>
      <Cell name="Ended">
        <Entry aside={ended ? `after ${duration(Date.parse(ended) - Date.parse(began))}` : `seen ${when(lastSeen)}`}>
          {ended ? when(ended) : <span className="font-medium">Not yet</span>}
        </Entry>
      </Cell>
      <Cell name="Alerted">
        {alerts[0] ? (
          <Entry aside={when(alerts[0].at)}>{listed([...new Set(alerts.map(({ channel }) => channel))])}</Entry>
        ) : (
          nobody
        )}
      </Cell>
      <Cell name="Answered">
        {answers.slice(0, MOST_ANSWERS).map(({ words, at, note }) => (
          <Entry key={words} aside={`${when(at)}${note ? `: ${note}` : ""}`}>
            {words}
          </Entry>
        ))}
        {answers.length > MOST_ANSWERS && <p className="text-muted">and {answers.length - MOST_ANSWERS} more</p>}
        {answers.length === 0 && nobody}
      </Cell>
      <EpisodeList view={view} run={run} />
    </li>
  );
}

/** When each problem began and ended, who was alerted and who answered. A note that still stands is no event. */
export async function HistoryCard({
  view,
  problems,
}: {
  view: View;
  problems: readonly Problem[];
}): Promise<ReactNode> {
  const eventful = problems.filter(({ episodes }) =>
    episodes.some(({ severity, state }) => severity !== "info" || state === "resolved"),
  );
  if (eventful.length === 0) return null;
  const from = eventful
    .flatMap(({ episodes }) => episodes)
    .reduce((time, { began }) => Math.min(time, Date.parse(began)), view.now);
  const ids = eventful.flatMap(({ findings }) => findings.map(({ id }) => id));
  const alerts = await readAlertHistory(view.app.settings, ids, { from, to: NO_END });
  const runs = eventful
    .flatMap((problem) => listRuns(problem, alerts))
    .sort((a, b) => Date.parse(b.began) - Date.parse(a.began));
  const more = runs.length > view.limit && (
    <TextLink href={`${view.here({ limit: String(Math.min(runs.length, HIGHEST_LIMIT)) })}#history`}>
      Show all {count(runs.length)}
    </TextLink>
  );
  return (
    <Card
      id="history"
      title="History"
      note="Newest first. Episodes of a problem that overlap share a row."
      actions={more}
    >
      <div className="-mx-4 -mb-2">
        <div aria-hidden className={`grid pb-2 font-medium text-muted text-xs max-md:hidden ${COLUMNS}`}>
          {HEADERS.map((header) => (
            <span key={header}>{header}</span>
          ))}
        </div>
        <ol aria-label="History">
          {runs.slice(0, view.limit).map((run) => (
            <RunRow key={run.episodes[0].id} view={view} run={run} />
          ))}
        </ol>
      </div>
    </Card>
  );
}
