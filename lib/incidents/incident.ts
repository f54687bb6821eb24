import { randomBytes } from "node:crypto";
import { Failure } from "@/lib/failure";
import type { Selection } from "@/lib/queries/dataset";
import type { Filters } from "@/lib/records/dimensions";
import type { Settings } from "@/lib/settings/settings";

/** What people say about an incident. Times are ISO 8601. */
export interface IncidentFields {
  title: string;
  summary: string;
  from: string;
  /** Null while it is still going on. */
  to: string | null;
  fixed_at: string | null;
  filters: Filters;
  /** The zone that its report is written in. */
  tz: string;
}

export interface Note {
  id: string;
  at: string;
  by: string;
  text: string;
}

export interface RevisionListing {
  number: number;
  frozen_at: string;
  by: string;
  verdict: string;
}

export interface Incident extends IncidentFields {
  id: string;
  by: string;
  created_at: string;
  edited_at: string;
  notes: Note[];
  /** Oldest first. */
  revisions: RevisionListing[];
}

async function incidentsWhere(settings: Settings, where: { id?: string }, take: number): Promise<Incident[]> {
  const rows = await settings.incident.findMany({
    where,
    take,
    orderBy: [{ from: "desc" }, { createdAt: "desc" }],
    include: {
      notes: { orderBy: [{ at: "asc" }, { id: "asc" }] },
      revisions: { orderBy: { number: "asc" }, select: { number: true, frozenAt: true, by: true, verdict: true } },
    },
  });
  return rows.map(({ from, to, fixedAt, filters, createdAt, editedAt, notes, revisions, ...named }) => ({
    ...named,
    from: from.toISOString(),
    to: to?.toISOString() ?? null,
    fixed_at: fixedAt?.toISOString() ?? null,
    filters: JSON.parse(filters),
    created_at: createdAt.toISOString(),
    edited_at: editedAt.toISOString(),
    notes: notes.map(({ id, at, by, text }) => ({ id, at: at.toISOString(), by, text })),
    revisions: revisions.map(({ frozenAt, ...revision }) => ({ ...revision, frozen_at: frozenAt.toISOString() })),
  }));
}

/** The latest to begin first. */
export function listIncidents(settings: Settings, limit: number): Promise<Incident[]> {
  return incidentsWhere(settings, {}, limit);
}

export async function findIncident(settings: Settings, id: string): Promise<Incident> {
  const [incident] = await incidentsWhere(settings, { id }, 1);
  if (!incident) throw new Failure(404, "There is no such incident.");
  return incident;
}

type Row = Omit<IncidentFields, "fixed_at" | "filters"> & { fixedAt: string | null; filters: string };

function rowOf({ title, summary, from, to, fixed_at, filters, tz }: IncidentFields): Row {
  return { title, summary, from, to, fixedAt: fixed_at, filters: JSON.stringify(filters), tz };
}

export async function openIncident(settings: Settings, fields: IncidentFields, by: string): Promise<Incident> {
  // Short enough to type into `turnlog report`.
  const id = randomBytes(5).toString("hex");
  await settings.incident.create({ data: { ...rowOf(fields), id, by } });
  return findIncident(settings, id);
}

export async function changeIncident(settings: Settings, id: string, fields: IncidentFields): Promise<Incident> {
  await settings.incident.updateMany({ where: { id }, data: { ...rowOf(fields), editedAt: new Date() } });
  return findIncident(settings, id);
}

/** The incident's turns. One that is still going on runs until `now`. */
export function selectionOf({ from, to, filters }: IncidentFields, now: number): Selection {
  const start = Date.parse(from);
  return { from: start, to: to === null ? Math.max(now, start + 1) : Date.parse(to), filters };
}
