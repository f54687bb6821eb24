import { type ReactNode, Suspense } from "react";
import { TopProblems } from "@/components/findings/top-problems";
import { Pending } from "@/components/ui/card";
import { Verdict } from "@/components/ui/verdict";
import type { View } from "@/components/view/view";
import { may } from "@/lib/auth/roles";
import { keptFrom } from "@/lib/data/retention";
import { completeness } from "@/lib/queries/completeness";
import { costAudit, periodBefore, readOutcomes, truncationAudit, windowsAudit } from "./audits";
import { CallRates } from "./call-rates";
import { Coverage } from "./coverage";
import { FirstRecord } from "./first-record";

async function Audits({ view }: { view: View }): Promise<ReactNode> {
  const before = periodBefore(view, await keptFrom(view.app.settings, view.now));
  const [{ total, services }, outcomes, windows, cost] = await Promise.all([
    completeness(view.data, view.selection),
    readOutcomes(view, before),
    windowsAudit(view, before),
    costAudit(view, before),
  ]);
  if (!total) return null;
  return (
    <>
      <div className="grid gap-4 md:grid-cols-3">
        {truncationAudit(view, outcomes)}
        {windows}
        {cost}
      </div>
      <div className="grid gap-4 md:grid-cols-2">
        <CallRates view={view} outcomes={outcomes} />
      </div>
      <Coverage view={view} total={total} services={services} />
    </>
  );
}

/** The audits start only once the verdict is out, so that they neither delay it nor jump when it arrives. */
async function ProblemsThenAudits({ view }: { view: View }): Promise<ReactNode> {
  return (
    <>
      {await TopProblems({ view })}
      <Suspense fallback={<Pending />}>
        <Audits view={view} />
      </Suspense>
    </>
  );
}

export function overview(view: View): ReactNode {
  if (view.data.days.length > 0) {
    return (
      <Suspense fallback={<Pending />}>
        <ProblemsThenAudits view={view} />
      </Suspense>
    );
  }
  return (
    <>
      <Verdict tone="blind">No turn has arrived yet.</Verdict>
      <FirstRecord baseUrl={view.app.config.publicUrl} mayCreateKey={may(view.caller, "admin")} />
    </>
  );
}
