import type { Metadata } from "next";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { IncidentEditor } from "@/components/incidents/incident-editor";
import { DeleteButton } from "@/components/incidents/leaving-forms";
import { hrefOf } from "@/components/view/address";
import { viewPage } from "@/components/view/view-page";
import type { PageProps } from "@/components/view/visit";
import { may } from "@/lib/auth/roles";
import { findIncident } from "@/lib/incidents/incident";
import { parametersOf } from "@/lib/incidents/input";

export const metadata: Metadata = { title: "Edit incident" };

export default async function Page(props: PageProps<{ id: string }>): Promise<ReactNode> {
  const { id } = await props.params;
  const path = `/incidents/${id}/edit`;
  return viewPage(
    { title: "Edit", path, parent: { label: "Incident", path: `/incidents/${id}` } },
    props,
    async (view) => {
      const incident = await findIncident(view.app.settings, id);
      // The toolbar holds the range and filters that will be saved, so it must start from the incident's own.
      if (!view.query.has("from")) redirect(hrefOf(path, parametersOf(incident)));
      const frozen = incident.revisions.length > 0;
      return (
        <>
          <IncidentEditor view={view} incident={incident} />
          {may(view.caller, frozen ? "admin" : "respond") && <DeleteButton id={id} frozen={frozen} />}
        </>
      );
    },
  );
}
