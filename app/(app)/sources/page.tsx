import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ClockNote } from "@/components/sources/clock-note";
import { Connect } from "@/components/sources/connect";
import { IdsNote } from "@/components/sources/ids-note";
import { SourceList } from "@/components/sources/source-list";
import { SourceView } from "@/components/sources/source-view";
import { WaitingMappings } from "@/components/sources/waiting-mappings";
import { Workbench } from "@/components/sources/workbench";
import { PageHeader } from "@/components/ui/page-header";
import { type PageProps, visit } from "@/components/view/visit";
import { may } from "@/lib/auth/roles";
import { TARGETS } from "@/lib/formats/mapping";
import { listMappings } from "@/lib/sources/mappings";
import { detailOf, listSources } from "@/lib/sources/sources";

export const metadata: Metadata = { title: "Sources" };

export default async function Page(props: PageProps): Promise<ReactNode> {
  const { app, caller, query } = await visit("read", "/sources", props);
  const named = query.getAll("service").filter(Boolean);
  const service = named.length === 1 ? named[0] : undefined;
  const [sources, mappings] = await Promise.all([listSources(app, named), listMappings(app)]);
  const detail = service && sources[0] ? await detailOf(app, sources[0]) : undefined;
  const sending = new Set(sources.map((source) => source.service));
  const isAdmin = may(caller, "admin");

  const tools = [
    <Workbench key={`try ${service}`} service={service} mappings={mappings} fields={TARGETS} maySave={isAdmin} />,
    <Connect
      key="connect"
      title="Connect an app or a shipper"
      path="/sources"
      baseUrl={app.config.publicUrl}
      service={service ?? (query.get("mapped") || undefined)}
      mayMakeKeys={isAdmin}
    />,
  ];
  return (
    <>
      <PageHeader title={service ?? "Sources"} parent={service ? { label: "Sources", href: "/sources" } : undefined} />
      {service ? <SourceView source={detail} /> : <SourceList sources={sources} />}
      {named.length === 0 && <WaitingMappings mappings={mappings.filter((mapping) => !sending.has(mapping.service))} />}
      <IdsNote engine={app.store.engine} services={named} sources={sources} />
      <ClockNote engine={app.store.engine} services={named} />
      {sources.length === 0 ? tools.reverse() : tools}
    </>
  );
}
