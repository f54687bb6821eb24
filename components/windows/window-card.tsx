import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { Facts } from "@/components/ui/facts";
import { QuietLink } from "@/components/ui/link";
import type { Changes } from "@/components/view/address";
import { groupFilters, type View } from "@/components/view/view";
import type { Marker } from "@/lib/queries/markers";
import { capDropped } from "@/lib/queries/windows/concerns";
import type { WindowRow } from "@/lib/queries/windows/row";
import { DEFAULT_SERVICE } from "@/lib/records/types";
import { count } from "@/lib/text/figures";
import { placeName } from "@/lib/text/place";
import { shortTime } from "@/lib/text/times";
import { iso } from "@/lib/time/units";
import { Evidence } from "./evidence";
import { WindowScale } from "./scale";
import { WindowTimeline } from "./timeline";
import { capSent, describeRow, droppedCapWording, pendingWording, STATUSES, statusWording } from "./wording";

function namesOf(names: readonly (string | null)[], total: number): string {
  const known = names.filter(Boolean);
  return known.length === 0 ? "" : `: ${known.join(", ")}${total > names.length ? " and more" : ""}`;
}

interface WindowCardProps {
  view: View;
  row: WindowRow;
  rows: readonly WindowRow[];
  markers: readonly Marker[];
  /** Leaves out the sizes, where the window is not what is wrong. */
  isBrief: boolean;
}

export function WindowCard({ view, row, rows, markers, isBrief }: WindowCardProps): ReactNode {
  const { env, service, route, provider, model, instance, cap, evidence, first_mismatch, last_mismatch } = row;
  const place = groupFilters({ env, service, route, provider, ...(instance !== undefined && { instance }) });
  // A context reading may have got its model from a startup, and is stored without one.
  const turns = (changes: Changes = {}): string =>
    view.link("/turns", { ...place, model: [model ?? "", ""], only: "with_readings", ...changes });
  const between = (first: string, last: string): Changes => ({ from: first, to: iso(Date.parse(last) + 1) });
  const dropped = capDropped(row, rows);
  const { label, tone } = STATUSES[row.status];
  const mismatchedTurns =
    first_mismatch &&
    last_mismatch &&
    turns({ ...between(first_mismatch, last_mismatch), context_window: evidence.mismatched_runtimes.map(String) });

  return (
    <Card
      title={placeName(row)}
      note={describeRow(row)}
      actions={
        <>
          {dropped && <Badge tone="warning">Cap not sent</Badge>}
          {row.restart_pending && <Badge tone="warning">Restart pending</Badge>}
          <Badge tone={tone}>{label}</Badge>
        </>
      }
    >
      <p>
        {statusWording(row, view.tz)}
        <strong className="font-semibold">
          {" "}
          {dropped && droppedCapWording(row, rows)} {pendingWording(row, view.tz)}
        </strong>
      </p>
      {evidence.periods.length > 0 && (
        <WindowTimeline
          row={row}
          span={view.span}
          tz={view.tz}
          markers={markers.filter((marker) => [service, DEFAULT_SERVICE].includes(marker.service))}
        />
      )}
      {!isBrief && (
        <div className="grid gap-x-10 gap-y-3 lg:grid-cols-5">
          <div className="lg:col-span-3">
            <WindowScale row={row} />
          </div>
          <div className="lg:col-span-2 lg:pt-1">
            <Facts
              facts={[
                [
                  "Turns",
                  <QuietLink key="turns" href={turns()}>
                    {count(row.turns)}
                  </QuietLink>,
                ],
                !!mismatchedTurns && [
                  "Mismatched",
                  <>
                    <QuietLink href={mismatchedTurns}>{count(row.mismatched_turns)}</QuietLink>, from{" "}
                    {shortTime(first_mismatch, view.tz)} to {shortTime(last_mismatch, view.tz)}
                  </>,
                ],
                [
                  "Instances",
                  row.mismatched_instances > 0
                    ? `${count(row.mismatched_instances)} of ${count(row.instances)} mismatched${namesOf(evidence.mismatched_instances, row.mismatched_instances)}`
                    : count(row.instances),
                ],
                row.restart_pending && [
                  "Restart",
                  `pending${namesOf(
                    evidence.pending.map(({ instance }) => instance),
                    0,
                  )}`,
                ],
                ["Cap declared", cap.declared === null ? "none" : count(cap.declared)],
                ["Cap sent", capSent(row)],
              ]}
            />
          </div>
        </div>
      )}
      <Evidence row={row} tz={view.tz} turnHref={turns(between(evidence.turn.ts, evidence.turn.ts))} />
    </Card>
  );
}
