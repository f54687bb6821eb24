import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ThresholdsForm } from "@/components/findings/thresholds-form";
import { SettingsHeader } from "@/components/settings/settings-header";
import { type PageProps, visit } from "@/components/view/visit";
import { KIND_NAMES } from "@/lib/findings/kinds";
import { groupsOf } from "@/lib/findings/rates";
import { readThresholds, THRESHOLD_NAMES, THRESHOLD_RANGES, THRESHOLDS } from "@/lib/findings/thresholds";

export const metadata: Metadata = { title: "Thresholds" };

export default async function Page(props: PageProps): Promise<ReactNode> {
  const { app, path } = await visit("admin", "/settings/thresholds", props);
  const values = await readThresholds(app.settings);
  const fields = THRESHOLD_NAMES.map((name) => {
    const threshold = THRESHOLDS[name];
    return { ...threshold, ...THRESHOLD_RANGES[threshold.unit], name, value: values[name] };
  });
  const groups = groupsOf(fields, ({ kind }) => [kind]).map((alike) => {
    const { kind = "all" } = alike[0];
    return { id: kind, title: kind === "all" ? "All findings" : KIND_NAMES[kind], fields: alike };
  });
  return (
    <>
      <SettingsHeader path={path} />
      <ThresholdsForm groups={groups} />
    </>
  );
}
