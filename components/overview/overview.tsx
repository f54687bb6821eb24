import type { ReactNode } from "react";
import { Verdict } from "@/components/ui/verdict";
import { NoTurns } from "@/components/view/no-turns";
import type { View } from "@/components/view/view";
import { may } from "@/lib/auth/roles";
import { completeness } from "@/lib/queries/completeness";
import { costAudit, truncationAudit, windowsAudit } from "./audits";
import { Coverage } from "./coverage";
import { FirstRecord } from "./first-record";

export async function overview(view: View): Promise<ReactNode> {
  if (view.data.days.length === 0) {
    return (
      <>
        <Verdict tone="blind">No turn has arrived yet.</Verdict>
        <FirstRecord baseUrl={view.app.config.publicUrl} mayCreateKey={may(view.caller, "admin")} />
      </>
    );
  }
  const [{ total, services }, cut, windows, cost] = await Promise.all([
    completeness(view.data, view.selection),
    truncationAudit(view),
    windowsAudit(view),
    costAudit(view),
  ]);
  if (!total) return <NoTurns view={view} />;
  return (
    <>
      <div className="grid gap-4 md:grid-cols-3">
        {cut}
        {windows}
        {cost}
      </div>
      <Coverage view={view} total={total} services={services} />
    </>
  );
}
