import type { ReactNode } from "react";
import { ApiForm } from "@/components/ui/api-form";
import { ButtonLink } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Facts } from "@/components/ui/facts";
import { PageHeader } from "@/components/ui/page-header";
import { Verdict } from "@/components/ui/verdict";
import { hrefOf } from "@/components/view/address";
import type { Visit } from "@/components/view/visit";
import { may } from "@/lib/auth/roles";
import { erasedSince, readEdition, reportOf } from "@/lib/incidents/editions";
import { findIncident } from "@/lib/incidents/incident";
import { parametersOf } from "@/lib/incidents/input";
import { markdownOf } from "@/lib/incidents/report/markdown";
import { listShares } from "@/lib/incidents/shares";
import { counted } from "@/lib/text/figures";
import { FixForm, NoteForm } from "./draft-forms";
import { Editions } from "./editions";
import { ExportMenu } from "./export-menu";
import { FreezeButton } from "./leaving-forms";
import { ReportBlock } from "./report-block";
import { ShareCard } from "./share-card";

export const INCIDENTS = { label: "Incidents", href: "/incidents" };

export async function incidentView({ app, caller, query }: Visit, id: string): Promise<ReactNode> {
  const incident = await findIncident(app.settings, id);
  const edition = readEdition(query, incident);
  const { report, figures } = await reportOf(app, incident, edition);
  const erased = edition === "draft" ? 0 : await erasedSince(app, id, edition, figures.impact.turns);
  const editing = may(caller, "respond") && edition === "draft";
  const sharing = may(caller, "respond") && edition !== "draft";
  const removeNote = (note: string): ReactNode =>
    editing && (
      <ApiForm
        method="DELETE"
        path={`incidents/${id}/notes/${note}`}
        submit="Remove"
        confirm="Remove this note?"
        className="print:hidden"
      />
    );

  return (
    <>
      <PageHeader title={report.title} parent={INCIDENTS}>
        {editing && <ButtonLink href={hrefOf(`/incidents/${id}/edit`, parametersOf(incident))}>Edit</ButtonLink>}
        <ExportMenu id={id} edition={edition} markdown={markdownOf(report, app.config.publicUrl)} />
        {sharing && <ButtonLink href="#share">Share</ButtonLink>}
        {editing && <FreezeButton id={id} next={incident.revisions.length + 1} />}
      </PageHeader>
      <Verdict tone={report.tone} detail={report.detail}>
        {report.verdict}
      </Verdict>
      <Editions incident={incident} edition={edition} />
      <Facts
        facts={[
          ...report.about,
          erased > 0 && [
            "Erased",
            `The CSV files now lack ${counted(erased, "turn")} of users who were erased. The figures still count them.`,
          ],
        ]}
      />
      {report.sections.map(({ id: section, heading, blocks }) => (
        <Card key={section} id={section} title={heading}>
          {[...blocks.entries()].map(([order, block]) => (
            <ReportBlock key={order} block={block} noteAction={removeNote} />
          ))}
          {editing && section === "timeline" && <NoteForm {...figures} />}
          {editing && section === "fix" && <FixForm {...figures} />}
        </Card>
      ))}
      {sharing && (
        <ShareCard key={edition} incident={incident} revision={edition} shares={await listShares(app.settings, id)} />
      )}
    </>
  );
}
