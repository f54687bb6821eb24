import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { TextLink } from "@/components/ui/link";
import { Name } from "@/components/ui/name";
import { type Column, Table } from "@/components/ui/table";
import type { Incident } from "@/lib/incidents/incident";
import { duration, shortTime } from "@/lib/text/times";

export function isOngoing({ to, fixed_at }: Incident): boolean {
  return to === null && fixed_at === null;
}

const COLUMNS: Column<Incident>[] = [
  {
    header: "Incident",
    cell: ({ id, title, revisions }) => (
      <div className="wrap-anywhere min-w-44">
        <TextLink href={`/incidents/${id}`}>{title}</TextLink>
        <span className="block text-muted text-xs">{revisions.at(-1)?.verdict}</span>
      </div>
    ),
  },
  { header: "Service", wide: true, cell: ({ filters }) => <Name>{filters.service?.join(", ") ?? "all"}</Name> },
  { header: "From (UTC)", numeric: true, wide: true, cell: ({ from }) => shortTime(from, "UTC") },
  {
    header: "Range",
    numeric: true,
    wide: true,
    cell: ({ from, to }) => (to ? duration(Date.parse(to) - Date.parse(from)) : "open"),
  },
  {
    header: "State",
    cell: (incident) => (
      <span className="flex flex-wrap gap-1">
        {isOngoing(incident) && <Badge tone="warning">Going on</Badge>}
        {incident.fixed_at && <Badge>Fixed</Badge>}
        <Badge>{incident.revisions.length > 0 ? `Revision ${incident.revisions.length}` : "Draft"}</Badge>
      </span>
    ),
  },
];

export function IncidentTable({ incidents }: { incidents: readonly Incident[] }): ReactNode {
  return <Table label="Incidents" columns={COLUMNS} rows={incidents} keyOf={({ id }) => id} />;
}
