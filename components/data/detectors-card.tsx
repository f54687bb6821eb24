import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Card, Nothing } from "@/components/ui/card";
import type { JobStatus } from "@/lib/findings/episodes/job-status";
import { ago, duration, fullTime } from "@/lib/text/times";

function Failed({ name, error }: { name: string; error: string }): ReactNode {
  return (
    <div className="space-y-1.5">
      <Badge tone="critical">{name} failed</Badge>
      <p className="wrap-anywhere font-mono text-xs">{error}</p>
    </div>
  );
}

export function DetectorsCard({ job, now }: { job: JobStatus; now: number }): ReactNode {
  const { evaluated_at: at, behind, error, detectors } = job;
  const note =
    at &&
    `Last evaluated ${ago(at, now)}, at ${fullTime(at, "UTC")} UTC. Detectors run together, so their durations overlap.`;
  return (
    <Card id="findings" title="Findings" note={note} actions={at && behind && <Badge tone="blind">Behind</Badge>}>
      {error !== null && <Failed name="The last round" error={error} />}
      {detectors.map(
        (run) => run.error !== null && <Failed key={run.detector} name={run.detector} error={run.error} />,
      )}
      {detectors.length > 0 ? (
        <dl aria-label="Detectors" className="gap-x-8 sm:columns-2 lg:columns-4">
          {detectors.map(({ detector, duration_ms, error }) => (
            <div key={detector} className="flex break-inside-avoid justify-between gap-3 border-t py-1.5">
              <dt className="wrap-anywhere">{detector}</dt>
              <dd className={`whitespace-nowrap tabular-nums ${error === null ? "text-muted" : "text-critical"}`}>
                {error !== null && "failed after "}
                {duration(duration_ms)}
              </dd>
            </div>
          ))}
        </dl>
      ) : (
        <Nothing>No detector has run yet. They start within seconds of the first turn.</Nothing>
      )}
    </Card>
  );
}
