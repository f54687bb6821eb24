import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ThresholdsView } from "@/components/findings/thresholds-view";
import { SettingsHeader } from "@/components/settings/settings-header";
import { type PageProps, visit } from "@/components/view/visit";

export const metadata: Metadata = { title: "Thresholds" };

export default async function Page(props: PageProps): Promise<ReactNode> {
  const { app, path, query } = await visit("admin", "/settings/thresholds", props);
  return (
    <>
      <SettingsHeader path={path} />
      <ThresholdsView app={app} service={query.get("service")?.trim() || undefined} />
    </>
  );
}
