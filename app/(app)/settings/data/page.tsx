import type { Metadata } from "next";
import type { ReactNode } from "react";
import { BackupCard } from "@/components/data/backup-card";
import { ErasureCard } from "@/components/data/erasure-card";
import { RetentionCard } from "@/components/data/retention-card";
import { SettingsHeader } from "@/components/settings/settings-header";
import { Verdict } from "@/components/ui/verdict";
import { type PageProps, visit } from "@/components/view/visit";
import { listErasures } from "@/lib/data/erasure";
import { timeOf } from "@/lib/data/milestones";
import { type Retention, readRetention } from "@/lib/data/retention";
import { counted } from "@/lib/text/figures";
import { shortTime } from "@/lib/text/times";

export const metadata: Metadata = { title: "Data" };

function detailOf({ kept_from, changed_by, changed_at }: Retention): string {
  const gone = kept_from ? `Turns before ${shortTime(kept_from, "UTC")} UTC were not kept. ` : "";
  return gone + (changed_at ? `Set by ${changed_by} on ${shortTime(changed_at, "UTC")} UTC.` : "");
}

export default async function Page(props: PageProps): Promise<ReactNode> {
  const visited = await visit("admin", "/settings/data", props);
  const { settings, config } = visited.app;
  const [retention, erasures, backup] = await Promise.all([
    readRetention(settings, Date.now()),
    listErasures(settings),
    timeOf(settings, "backup"),
  ]);
  return (
    <>
      <SettingsHeader path={visited.path} />
      <Verdict tone="info" detail={detailOf(retention)}>
        {retention.days === null
          ? "Turns are kept for good. Nothing is deleted unless you ask."
          : `Turns are kept for ${counted(retention.days, "day")}, then removed.`}
      </Verdict>
      <RetentionCard visit={visited} retention={retention} />
      <ErasureCard erasures={erasures} />
      <BackupCard url={config.publicUrl} last={backup} />
    </>
  );
}
