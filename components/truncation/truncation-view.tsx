import { type ReactNode, Suspense } from "react";
import { Explain } from "@/components/explain/explain";
import { Card, Pending } from "@/components/ui/card";
import { NoTurns } from "@/components/view/no-turns";
import type { View } from "@/components/view/view";
import { WhatIf } from "@/components/what-if/what-if";
import { readThresholds, thresholdsAmong } from "@/lib/findings/thresholds";
import { withLatency } from "@/lib/queries/latency/latency";
import { outputLengths } from "@/lib/queries/output-lengths";
import { recovery } from "@/lib/queries/recovery";
import { truncation } from "@/lib/queries/truncation";
import { GroupTable } from "./group-table";
import { LengthsCard } from "./lengths-card";
import { FaultStats, RateChart } from "./rates";
import { RecoveryCard } from "./recovery-card";
import { TruncationVerdict } from "./verdict";

export async function truncationView(view: View): Promise<ReactNode> {
  const { data, selection } = view;
  const [figures, fate, lengths, axis, thresholds] = await Promise.all([
    withLatency(data, selection, { ...view.split, buckets: undefined }, truncation(data, selection, view.split)),
    recovery(data, selection),
    outputLengths(data, selection),
    view.axis(),
    readThresholds(view.app.settings),
  ]);
  const { total } = figures;
  if (total.turns === 0) return <NoTurns view={view} />;
  const usualRate = thresholdsAmong(thresholds, selection.filters.service).truncation_rate;
  return (
    <>
      <TruncationVerdict figures={figures} fate={fate} period={view.period} usualRate={usualRate} />
      {total.judged > 0 && (
        <>
          <FaultStats view={view} total={total} />
          <Card title="Rate over time">
            <RateChart total={total} axis={axis} />
          </Card>
        </>
      )}
      <GroupTable view={view} figures={figures} />
      {total.judged > 0 && (
        <>
          <div className="grid gap-4 lg:grid-cols-3">
            <LengthsCard view={view} lengths={lengths} className="lg:col-span-2" />
            <RecoveryCard view={view} fate={fate} />
          </div>
          {fate.broken > 0 && (
            <Suspense fallback={<Pending />}>
              <Explain view={view} />
            </Suspense>
          )}
        </>
      )}
      {lengths.turns > 0 && (
        <Suspense fallback={<Pending />}>
          <WhatIf view={view} />
        </Suspense>
      )}
    </>
  );
}
