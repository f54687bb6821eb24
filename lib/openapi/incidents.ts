import { z } from "zod";
import type { Incident } from "@/lib/incidents/incident";
import { incidentChangeSchema, newIncidentSchema } from "@/lib/incidents/input";
import { noteSchema } from "@/lib/incidents/notes";
import { type Share, shareSchema } from "@/lib/incidents/shares";
import {
  type Content,
  each,
  filters,
  idOnly,
  type Operation,
  type Operations,
  optionals,
  text,
  time,
  whole,
} from "./operation";
import { limit } from "./read-query";

const note = z.object({ ...each(text, "id", "by", "text"), at: time });
const revision = z.object({ number: whole, frozen_at: time, ...each(text, "by", "verdict") });
const share = z.object({
  ...each(text, "id", "label", "by"),
  revision: whole,
  expires_at: time,
}) satisfies z.ZodType<Share>;

const incident = z.object({
  ...each(text, "id", "title", "summary", "tz", "by"),
  ...each(time, "from", "created_at", "edited_at"),
  ...each(time.nullable(), "to", "fixed_at"),
  filters,
  notes: z.array(note),
  revisions: z.array(revision),
}) satisfies z.ZodType<Incident>;

function file(summary: string, answer: Content): Operation {
  return {
    summary,
    needs: "read",
    query: optionals({ revision: text.describe("A number, or draft. By default the latest frozen.") }),
    answer,
  };
}

export const INCIDENT_OPERATIONS: Operations = {
  "GET /api/v1/incidents": {
    summary: "List incidents",
    needs: "read",
    query: optionals({ limit }),
    answer: z.object({ incidents: z.array(incident) }),
  },
  "POST /api/v1/incidents": {
    summary: "Open an incident",
    needs: "respond",
    body: newIncidentSchema,
    answer: incident,
  },
  "GET /api/v1/incidents/{id}": { summary: "One incident", needs: "read", answer: incident },
  "PATCH /api/v1/incidents/{id}": {
    summary: "Edit an incident",
    needs: "respond",
    body: incidentChangeSchema,
    answer: incident,
  },
  "DELETE /api/v1/incidents/{id}": {
    summary: "Delete an incident; a frozen one needs an admin",
    needs: "respond",
    answer: idOnly,
  },
  "POST /api/v1/incidents/{id}/freeze": {
    summary: "Fix its figures as a new revision",
    needs: "respond",
    answer: revision,
  },
  "POST /api/v1/incidents/{id}/notes": { summary: "Add a note", needs: "respond", body: noteSchema, answer: note },
  "DELETE /api/v1/incidents/{id}/notes/{note}": { summary: "Remove a note", needs: "respond", answer: idOnly },
  "GET /api/v1/incidents/{id}/shares": {
    summary: "List its share links",
    needs: "read",
    answer: z.object({ shares: z.array(share) }),
  },
  "POST /api/v1/incidents/{id}/shares": {
    summary: "Share a frozen revision",
    needs: "respond",
    body: shareSchema,
    answer: share.extend({ url: text }),
  },
  "GET /api/v1/incidents/{id}/shares/preview": {
    summary: "The page that a share link would show",
    needs: "respond",
    query: optionals({ revision: text.describe("A number. By default the latest.") }),
    answer: { "text/html": text },
  },
  "DELETE /api/v1/incidents/{id}/shares/{share}": { summary: "Revoke a share link", needs: "respond", answer: idOnly },
  "GET /api/v1/incidents/{id}/report.md": file("The postmortem, to paste", { "text/markdown": text }),
  "GET /api/v1/incidents/{id}/report.html": file("The postmortem, as one printable file", { "text/html": text }),
  "GET /api/v1/incidents/{id}/report.json": file(
    "The postmortem's wording and figures, in a shape that may change",
    z.object(each(z.object({}), "report", "figures")),
  ),
  "GET /api/v1/incidents/{id}/turns.csv": file("The broken turns", { "text/csv": text }),
  "GET /api/v1/incidents/{id}/refunds.csv": file("The actions that are owed a refund", { "text/csv": text }),
};
