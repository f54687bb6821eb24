import { type ReactNode, Suspense } from "react";
import { Explain } from "@/components/explain/explain";
import { LengthsCard } from "@/components/truncation/lengths-card";
import { Card, Pending } from "@/components/ui/card";
import { TextLink } from "@/components/ui/link";
import { Verdict } from "@/components/ui/verdict";
import type { View } from "@/components/view/view";
import { may } from "@/lib/auth/roles";
import type { Kind } from "@/lib/findings/kinds";
import { withoutOutcome } from "@/lib/findings/problems";
import { groupsOf } from "@/lib/findings/rates";
import { type Located, locate } from "@/lib/findings/respond";
import { peersOf } from "@/lib/queries/explain/explain";
import { outputLengths } from "@/lib/queries/output-lengths";
import type { Outcome } from "@/lib/records/outcome";
import { EvidenceCard } from "./evidence-card";
import { FindingHeading, PlaceHeading } from "./finding-heading";
import { DoubtNotice, readShown } from "./freshness";
import { HistoryCard } from "./history-card";
import { ClippedNotice, ImpactStats } from "./impact-stats";
import { isSpread } from "./labels";
import { narrowedView } from "./links";
import { NextSteps } from "./next-steps";
import { OnsetCard } from "./onset-card";
import { PlacesCard } from "./places-card";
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

/** The rest of this place's findings, and one of each other kind. The list of places leads to the others. */
function OtherFindings({ view, located: { finding, problem } }: { view: View; located: Located }): ReactNode {
  const here = problem.places.find(({ findings }) => findings.includes(finding.id))?.findings ?? [];
  const others = groupsOf(problem.findings, ({ kind }) => kind)
    .flatMap((alike) => {
      const near = alike.filter(({ id }) => here.includes(id));
      return near.length > 0 ? near : alike[0];
    })
    .filter((other) => other !== finding);
  if (others.length === 0) return null;
  return (
    <Card title="The same problem" note="These findings have the same cause.">
      <Rows>
        {others.slice(0, view.limit).map((other) => (
          <FindingRow key={other.id} view={view} finding={other} />
        ))}
      </Rows>
    </Card>
  );
}

export async function findingView(view: View, id: string): Promise<ReactNode> {
  const { problems, doubt } = await readShown(view);
  const located = locate(problems, id);
  if (!located) {
    return (
      <>
        <Verdict
          tone="blind"
          detail={
            <TextLink href={`${view.path}?from=now-30d`}>Look for it in the last 30 days, with no filter</TextLink>
          }
        >
          This finding does not show {view.period}, which does not prove that it has ended.
        </Verdict>
        <DoubtNotice view={view} doubt={doubt} />
      </>
    );
  }
  const { finding, problem } = located;
  const narrowed = narrowedView(view, finding);
  const aboutOutcome = finding.scope.outcome !== undefined;
  // Where other places have the fault too, its own place is not what sets its turns apart.
  const peers = aboutOutcome && isSpread(problem) ? narrowed.selection : peersOf(narrowed.selection);
  const explained = finding.kind !== "budget" && finding.turn_search && (
    <Suspense fallback={<Pending />}>
      <Explain
        view={view}
        selection={{ ...peers, filters: { ...withoutOutcome(view.selection).filters, ...peers.filters } }}
        outcomes={finding.scope.outcome as Outcome[] | undefined}
        finding={finding.turn_search}
      />
    </Suspense>
  );
  const places = problem.places.length > 1 && <PlacesCard view={view} problem={problem} shown={finding} />;
  const leadsSpread = finding === problem.head && isSpread(problem);
  return (
    <>
      <FindingHeading view={view} located={located} />
      <DoubtNotice view={view} doubt={doubt} />
      <ClippedNotice view={view} located={located} />
      <Card title="What to do">
        <p className="wrap-anywhere max-w-4xl text-pretty text-base">{finding.advice}</p>
        <div className="flex flex-wrap items-center justify-between gap-x-6 gap-y-3">
          <NextSteps view={view} finding={finding} problem={problem} />
          {may(view.caller, "respond") && <Responses view={view} located={located} />}
        </div>
      </Card>
      {leadsSpread && places}
      {leadsSpread && <PlaceHeading located={located} />}
      <ImpactStats view={view} located={located} />
      <div className="grid gap-4 lg:grid-cols-3">
        <EvidenceCard view={view} finding={finding} className="lg:col-span-2" />
        <OnsetCard view={view} finding={finding} />
      </div>
      {aboutOutcome && explained}
      {!leadsSpread && places}
      <OtherFindings view={view} located={located} />
      {!aboutOutcome && explained}
      {ABOUT_LENGTH.includes(finding.kind) && (
        <Suspense fallback={<Pending />}>
          <Lengths view={narrowed} />
        </Suspense>
      )}
      <HistoryCard view={view} problems={[problem]} />
    </>
  );
}
