import { type ReactNode, Suspense } from "react";
import { Explain } from "@/components/explain/explain";
import { LengthsCard } from "@/components/truncation/lengths-card";
import { Badge } from "@/components/ui/badge";
import { Card, Pending } from "@/components/ui/card";
import { TextLink } from "@/components/ui/link";
import { Stat, Stats } from "@/components/ui/stat";
import { TONES } from "@/components/ui/tone";
import { Verdict } from "@/components/ui/verdict";
import type { View } from "@/components/view/view";
import { may } from "@/lib/auth/roles";
import type { Kind } from "@/lib/findings/kinds";
import { readProblems } from "@/lib/findings/problems";
import { locate } from "@/lib/findings/respond";
import type { Finding } from "@/lib/findings/types";
import { peersOf } from "@/lib/queries/explain/explain";
import { outputLengths } from "@/lib/queries/output-lengths";
import { entriesOf } from "@/lib/records/dimensions";
import type { Outcome } from "@/lib/records/outcome";
import { count } from "@/lib/text/figures";
import { gapsText } from "@/lib/text/spend";
import { duration } from "@/lib/text/times";
import { EvidenceCard } from "./evidence-card";
import { HistoryCard } from "./history-card";
import { costOf, StateBadges, toneOf } from "./labels";
import { narrowedView } from "./links";
import { NextSteps } from "./next-steps";
import { FindingRow, Rows } from "./problem-list";
import { Responses } from "./responses";

/** For these the histogram of lengths shows the wall, or that there is none. */
const ABOUT_LENGTH: readonly Kind[] = [
  "cap_not_applied",
  "hidden_cap",
  "reasoning_starvation",
  "truncation",
  "empty_replies",
];

async function Lengths({ view }: { view: View }): Promise<ReactNode> {
  return <LengthsCard view={view} lengths={await outputLengths(view.data, view.selection)} />;
}

function Heading({ finding, now }: { finding: Finding; now: number }): ReactNode {
  const place = entriesOf(finding.place).filter(([, values]) => values.some(Boolean));
  const detail = (
    <div className="flex flex-wrap items-center gap-x-3 gap-y-1.5 pt-1">
      <span className="flex flex-wrap gap-1">
        <Badge tone={finding.severity}>{TONES[finding.severity].label}</Badge>
        <StateBadges finding={finding} now={now} />
      </span>
      {place.map(([name, values]) => (
        <span key={name} className="text-xs">
          {name} <bdi className="font-medium text-ink">{values.join(", ")}</bdi>
        </span>
      ))}
    </div>
  );
  return (
    <Verdict tone={toneOf(finding)} detail={detail}>
      {finding.title}
    </Verdict>
  );
}

function ImpactStats({ view, finding }: { view: View; finding: Finding }): ReactNode {
  const { impact, scope, turn_search } = finding;
  const turns = turn_search !== null && view.link("/turns", { ...scope, ...turn_search });
  const began = finding.onset.at ?? finding.first_seen;
  const least = impact.at_least ? "≥ " : "";
  return (
    <Stats>
      <Stat label="Turns affected" value={least + count(impact.turns)} href={turns} detail={turns && "See the turns"} />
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
        detail={gapsText(impact, "turn")}
      />
      <Stat
        label={finding.live && !finding.resolved_at ? "Going on for" : "Lasted"}
        value={duration(Date.parse(finding.last_seen) - Date.parse(began))}
        detail={finding.onset.at === null && "Or longer"}
      />
    </Stats>
  );
}

export async function findingView(view: View, id: string): Promise<ReactNode> {
  const located = locate(await readProblems(view.app, view.data, view.selection, view.now), id);
  if (!located) {
    return (
      <Verdict
        tone="blind"
        detail={<TextLink href={`${view.path}?from=now-30d`}>Look for it in the last 30 days, with no filter</TextLink>}
      >
        This finding does not show {view.period}, which does not prove that it has ended.
      </Verdict>
    );
  }
  const { finding, problem } = located;
  const narrowed = narrowedView(view, finding);
  const others = problem.findings.filter((member) => member !== finding);
  const aboutOutcome = finding.scope.outcome !== undefined;
  const explained = (
    <Suspense fallback={<Pending />}>
      <Explain
        view={view}
        selection={peersOf(narrowed.selection)}
        outcomes={finding.scope.outcome as Outcome[] | undefined}
      />
    </Suspense>
  );
  return (
    <>
      <Heading finding={finding} now={view.now} />
      <Card title="What to do">
        <p className="wrap-anywhere max-w-4xl text-pretty text-base">{finding.advice}</p>
        <div className="flex flex-wrap items-center justify-between gap-x-6 gap-y-3">
          <NextSteps view={narrowed} finding={finding} problem={problem} />
          {may(view.caller, "respond") && <Responses view={view} located={located} />}
        </div>
      </Card>
      <ImpactStats view={narrowed} finding={finding} />
      <div className="grid gap-4 lg:grid-cols-3">
        <EvidenceCard view={view} finding={finding} className="lg:col-span-2" />
        <HistoryCard view={view} finding={finding} />
      </div>
      {aboutOutcome && explained}
      {others.length > 0 && (
        <Card title="The same problem" note="These findings are about the same turns.">
          <Rows>
            {others.map((member) => (
              <FindingRow key={member.id} view={view} finding={member} />
            ))}
          </Rows>
        </Card>
      )}
      {!aboutOutcome && explained}
      {ABOUT_LENGTH.includes(finding.kind) && (
        <Suspense fallback={<Pending />}>
          <Lengths view={narrowed} />
        </Suspense>
      )}
    </>
  );
}
