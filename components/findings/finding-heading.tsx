import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { TextLink } from "@/components/ui/link";
import { TONES, ToneIcon } from "@/components/ui/tone";
import { Verdict } from "@/components/ui/verdict";
import type { View } from "@/components/view/view";
import type { Located } from "@/lib/findings/respond";
import type { Finding } from "@/lib/findings/types";
import { entriesOf } from "@/lib/records/dimensions";
import { count } from "@/lib/text/figures";
import { describeWhole, impactWords, isSpread, onsetWords, StateBadges, toneOf } from "./labels";
import { findingHref } from "./links";

/** With the user, whom a title never names. */
function PlaceWords({ finding: { place, scope } }: { finding: Finding }): ReactNode {
  return entriesOf({ ...place, ...(scope.user && { user: scope.user }) }).map(
    ([name, values]) =>
      values.some(Boolean) && (
        <span key={name} className="text-xs">
          {name} <bdi className="font-medium text-ink">{values.join(", ")}</bdi>
        </span>
      ),
  );
}

/** The head's page speaks for its whole problem, and any other page for its own finding. */
export function FindingHeading({ view, located: { finding, problem } }: { view: View; located: Located }): ReactNode {
  const isHead = finding === problem.head;
  const shown = isHead ? describeWhole(problem) : finding;
  const whole = [...impactWords(problem.impact), onsetWords(problem.onset, view.now)].filter(Boolean).join(" · ");
  const detail = (
    <div className="space-y-2 pt-1">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1.5">
        <span className="flex flex-wrap gap-1">
          <Badge tone={shown.severity}>{TONES[shown.severity].label}</Badge>
          <StateBadges finding={shown} now={view.now} />
        </span>
        {!(isHead && isSpread(problem)) && <PlaceWords finding={finding} />}
      </div>
      {isHead && problem.findings.length > 1 && <p>The whole problem: {whole}</p>}
      {!isHead && (
        <p>
          Part of one problem: <TextLink href={findingHref(view, problem)}>{problem.title}</TextLink>
        </p>
      )}
    </div>
  );
  return (
    <Verdict tone={toneOf(shown)} detail={detail}>
      {shown.title}
    </Verdict>
  );
}

/** Where the page turns from a problem in many places to the one finding that heads it. */
export function PlaceHeading({ located: { finding, problem } }: { located: Located }): ReactNode {
  return (
    <div className="flex gap-3 px-1 pt-3">
      <ToneIcon tone={toneOf(finding)} size={18} className="mt-1" />
      <div className="wrap-anywhere min-w-0 space-y-1">
        <h2 className="text-pretty font-semibold text-base">{finding.title}</h2>
        <p className="flex flex-wrap gap-x-3 gap-y-1 text-muted">
          <span className="text-xs">One of the problem's {count(problem.findings.length)} findings</span>
          <PlaceWords finding={finding} />
        </p>
      </div>
    </div>
  );
}
