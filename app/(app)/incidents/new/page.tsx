import type { Metadata } from "next";
import type { ReactNode } from "react";
import { IncidentEditor } from "@/components/incidents/incident-editor";
import { viewPage } from "@/components/view/view-page";
import type { PageProps } from "@/components/view/visit";

export const metadata: Metadata = { title: "New incident" };

export default function Page(props: PageProps): Promise<ReactNode> {
  const parent = { label: "Incidents", path: "/incidents" };
  return viewPage({ title: "New incident", path: "/incidents/new", unlisted: ["title"], parent }, props, (view) => (
    <IncidentEditor view={view} />
  ));
}
