import type { Metadata } from "next";
import type { ReactNode } from "react";
import { INCIDENTS, incidentView } from "@/components/incidents/incident-view";
import { TextLink } from "@/components/ui/link";
import { PageHeader } from "@/components/ui/page-header";
import { Verdict } from "@/components/ui/verdict";
import { type PageProps, visit } from "@/components/view/visit";
import { isFailure } from "@/lib/failure";

export const metadata: Metadata = { title: "Incident" };

export default async function Page(props: PageProps<{ id: string }>): Promise<ReactNode> {
  const { id } = await props.params;
  const visited = await visit("read", `/incidents/${id}`, props);
  try {
    return await incidentView(visited, id);
  } catch (error) {
    if (!isFailure(error) || error.status >= 500) throw error;
    return (
      <>
        <PageHeader title="Incident" parent={INCIDENTS} />
        <Verdict tone="blind" detail={<TextLink href={INCIDENTS.href}>See all incidents</TextLink>}>
          {error.message}
        </Verdict>
      </>
    );
  }
}
