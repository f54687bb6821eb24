import type { Metadata } from "next";
import type { ReactNode } from "react";
import { StatusView } from "@/components/data/status-view";
import { SettingsHeader } from "@/components/settings/settings-header";
import { type PageProps, visit } from "@/components/view/visit";
import { readStatus } from "@/lib/data/status";

export const metadata: Metadata = { title: "Status" };

export default async function Page(props: PageProps): Promise<ReactNode> {
  const { app, path } = await visit("admin", "/settings/status", props);
  const now = Date.now();
  return (
    <>
      <SettingsHeader path={path} />
      <StatusView status={await readStatus(app, now)} now={now} />
    </>
  );
}
