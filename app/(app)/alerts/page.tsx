import type { Metadata } from "next";
import type { ReactNode } from "react";
import { AlertsView } from "@/components/alerts/alerts-view";
import { PageHeader } from "@/components/ui/page-header";
import { type PageProps, visit } from "@/components/view/visit";

export const metadata: Metadata = { title: "Alerts" };

export default async function Page(props: PageProps): Promise<ReactNode> {
  const visited = await visit("read", "/alerts", props);
  return (
    <>
      <PageHeader title="Alerts" />
      <AlertsView visit={visited} />
    </>
  );
}
