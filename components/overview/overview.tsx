import type { ReactNode } from "react";
import { TopProblems } from "@/components/findings/top-problems";
import { Verdict } from "@/components/ui/verdict";
import type { View } from "@/components/view/view";
import { may } from "@/lib/auth/roles";
import { keptFrom } from "@/lib/data/retention";
import { completeness } from "@/lib/queries/completeness";
import { costAudit, periodBefore, truncationAudit, windowsAudit } from "./audits";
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
  const before = periodBefore(view, await keptFrom(view.app.settings, view.now));
  const [problems, { total, services }, cut, windows, cost] = await Promise.all([
    TopProblems({ view }),
    completeness(view.data, view.selection),
    truncationAudit(view, before),
    windowsAudit(view, before),
    costAudit(view, before),
  ]);
  if (!total) return problems;
  return (
    <>
      {problems}
      <div className="grid gap-4 md:grid-cols-3">
        {cut}
        {windows}
        {cost}
      </div>
      <Coverage view={view} total={total} services={services} />
    </>
  );
}
