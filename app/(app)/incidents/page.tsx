import type { Metadata } from "next";
import type { ReactNode } from "react";
import { IncidentTable, isOngoing } from "@/components/incidents/incident-table";
import { ButtonLink } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { TextLink } from "@/components/ui/link";
import { PageHeader } from "@/components/ui/page-header";
import { Verdict } from "@/components/ui/verdict";
import { hrefOf, sharedPart } from "@/components/view/address";
import { type PageProps, visit } from "@/components/view/visit";
import { may } from "@/lib/auth/roles";
import { type Incident, listIncidents } from "@/lib/incidents/incident";
import { count, counted } from "@/lib/text/figures";

export const metadata: Metadata = { title: "Incidents" };

const MOST_LISTED = 500;

function verdictOf(incidents: readonly Incident[]): string {
  if (incidents.length === 0) return "No incident has been opened.";
  const ongoing = incidents.filter(isOngoing).length;
  const drafts = incidents.filter(({ revisions }) => revisions.length === 0).length;
  if (ongoing > 0) return `${counted(ongoing, "incident is", "incidents are")} still going on.`;
  return drafts > 0
    ? `${counted(drafts, "incident has", "incidents have")} no frozen postmortem yet.`
    : "Every incident has a frozen postmortem.";
}

export default async function Page(props: PageProps): Promise<ReactNode> {
  const { app, caller, query } = await visit("read", "/incidents", props);
  const incidents = await listIncidents(app.settings, MOST_LISTED);
  const shared = sharedPart(query);
  return (
    <>
      <PageHeader title="Incidents">
        {may(caller, "respond") && (
          <ButtonLink href={hrefOf("/incidents/new", shared)} variant="primary">
            Open an incident
          </ButtonLink>
        )}
      </PageHeader>
      <Verdict
        tone={incidents.some(isOngoing) ? "warning" : "info"}
        detail={
          <>
            Open one from a <TextLink href={hrefOf("/findings", shared)}>finding</TextLink> or a time range, and Turnlog
            writes the factual half of its postmortem: the timeline, the impact, and whether the fix worked.
          </>
        }
      >
        {verdictOf(incidents)}
      </Verdict>
      {incidents.length > 0 && (
        <Card title={incidents.length < MOST_LISTED ? "All incidents" : `The latest ${count(MOST_LISTED)}`}>
          <IncidentTable incidents={incidents} />
        </Card>
      )}
    </>
  );
}
