import type { ReactNode } from "react";
import { TextLink } from "@/components/ui/link";
import { Note } from "@/components/ui/note";
import { AutoRefresh } from "@/components/view/auto-refresh";
import type { View } from "@/components/view/view";
import { may } from "@/lib/auth/roles";
import { type JobStatus, readJobStatus } from "@/lib/findings/episodes/job-status";
import { cutsAcrossPlaces } from "@/lib/findings/finding-turns";
import { readProblems, withoutOutcome } from "@/lib/findings/problems";
import type { Problem } from "@/lib/findings/types";
import { fullTime, shortTime } from "@/lib/text/times";
import { HOUR, SECOND } from "@/lib/time/units";
import { describeTrouble } from "./job-trouble";

const WHILE_BEHIND = 2 * SECOND;
const WHILE_FAILING = 15 * SECOND;

/** Why the findings on a page may not be all. */
export interface Doubt {
  words: string;
  /** It will not pass by itself. */
  isTrouble: boolean;
}

export interface Shown {
  problems: Problem[];
  asOf: string | null;
  doubt?: Doubt;
}

function findDoubt(status: JobStatus): Doubt | undefined {
  const trouble = describeTrouble(status);
  if (trouble) return { words: trouble, isTrouble: true };
  if (!status.behind) return undefined;
  const words = status.evaluated_at
    ? "Turnlog is catching up with new turns or settings"
    : "Turnlog is checking these turns for the first time";
  return { words, isTrouble: false };
}

/** The stored problems, at once, and how far they can be trusted. */
export async function readShown({ app, data, selection, now }: View): Promise<Shown> {
  if (cutsAcrossPlaces(withoutOutcome(selection).filters)) {
    return { problems: await readProblems(app, data, selection, now), asOf: null };
  }
  const [status, problems] = await Promise.all([readJobStatus(app, now), readProblems(app, data, selection, now)]);
  const doubt = findDoubt(status);
  // A failure is kept with the job's rounds, and shows at the next refresh.
  if (doubt?.isTrouble === false && app.episodes.rounds.isRested) app.episodes.keepUp().catch(() => undefined);
  return { problems, asOf: status.evaluated_at, doubt };
}

export function AsOf({ view, asOf }: { view: View; asOf: string | null }): ReactNode {
  if (asOf === null) return null;
  const isRecent = view.now - Date.parse(asOf) < HOUR;
  return (
    <p className="text-xs">
      Findings as of{" "}
      <time dateTime={asOf} className="tabular-nums">
        {isRecent ? fullTime(asOf, view.tz).slice(11) : shortTime(asOf, view.tz)}
      </time>
    </p>
  );
}

/** What follows a doubt: the page keeps looking until it has passed. */
export function DoubtSequel({ view, doubt: { isTrouble } }: { view: View; doubt: Doubt }): ReactNode {
  const seeError = may(view.caller, "admin") ? (
    <TextLink href="/settings/status#findings">See the status</TextLink>
  ) : (
    "An admin can see why in Settings › Status."
  );
  return (
    <>
      {isTrouble ? seeError : "This page refreshes itself until that is done."}
      <AutoRefresh every={isTrouble ? WHILE_FAILING : WHILE_BEHIND} />
    </>
  );
}

/** Stands under a verdict that holds whatever else is yet to be found. */
export function DoubtNotice({ view, doubt }: { view: View; doubt: Doubt | undefined }): ReactNode {
  if (!doubt) return null;
  return (
    <Note role="status">
      {doubt.words}, so what is shown may be out of date. <DoubtSequel view={view} doubt={doubt} />
    </Note>
  );
}
