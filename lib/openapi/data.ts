import { z } from "zod";
import { type Erasure, type ErasurePreview, subjectSchema } from "@/lib/data/erasure";
import { daysSchema, type Retention, type RetentionPreview, retentionChangeSchema } from "@/lib/data/retention";
import type { Status } from "@/lib/data/status";
import { bytes, each, number, type Operations, text, time, whole } from "./operation";

const retention = z.object({
  days: whole.nullable(),
  changed_by: text.nullable(),
  ...each(time.nullable(), "kept_from", "changed_at"),
}) satisfies z.ZodType<Retention>;
const expired = z.object({
  ...each(whole, "days", "turns", "context_readings", "compactions", "billing_records"),
  bytes: number,
  before: time,
  oldest: time.nullable(),
}) satisfies z.ZodType<RetentionPreview>;
const erasure = z.object({
  ...each(text, "id", "by"),
  service: text.nullable(),
  turns: whole,
  requested_at: time,
  finished_at: time.nullable(),
}) satisfies z.ZodType<Erasure>;

const erasable = z.object({
  ...each(whole, "turns", "frozen_turns", "billing_records"),
  services: z.array(z.object({ service: text, turns: whole, ...each(time, "first", "last") })),
}) satisfies z.ZodType<ErasurePreview>;

const use = z.object(each(whole, "rows", "bytes"));
const lag = z.object({ turns: whole, ...each(number, "least_ms", "median_ms", "p95_ms"), last_arrival: time });

const status = z.object({
  release: text,
  stores: z.object({ records: z.enum(["embedded", "server", "cluster"]), settings: z.enum(["sqlite", "postgresql"]) }),
  process: z.object(each(number, "uptime_ms", "memory_bytes")),
  disk: z.object({
    ...each(whole, "used_bytes", "settings_bytes"),
    tables: z.array(use.extend({ table: text })),
    days: z.array(use.extend({ day: text })),
    volumes: z.array(z.object(each(whole, "free_bytes", "total_bytes"))),
  }),
  growth: z
    .object({
      ...each(number, "measured_days", "turns_per_day", "bytes_per_day"),
      ...each(number.nullable(), "levels_off_at_bytes", "days_until_full"),
    })
    .nullable(),
  ingest_lag: z.object({ period_ms: whole, total: lag.nullable(), services: z.array(lag.extend({ service: text })) }),
  hours_to_roll_up: whole,
  damage: z.array(
    z.object({
      ...each(text, "file", "table"),
      shard: whole.nullable(),
      lost: z.array(z.object({ day: text.nullable(), records: whole.nullable() })),
    }),
  ),
  damage_notice: text.nullable(),
  findings: z.object({
    evaluated_at: time.nullable(),
    ...each(z.boolean(), "behind", "stuck"),
    error: text.nullable(),
    detectors: z.array(z.object({ detector: text, duration_ms: whole, error: text.nullable() })),
  }),
  retention,
  last_backup: time.nullable(),
}) satisfies z.ZodType<Status>;

export const DATA_OPERATIONS: Operations = {
  "GET /api/health": {
    summary: "200 once records can be stored",
    needs: null,
    answer: z.object({ status: z.literal("ok") }),
  },
  "GET /api/v1/openapi.json": {
    summary: "This description",
    needs: "read_service",
    answer: z.object({ openapi: text }),
  },
  "GET /api/v1/status": {
    summary: "Disk use, growth, ingest lag and the search for findings",
    needs: "read",
    answer: status,
  },
  "GET /api/v1/retention": { summary: "How long turns are kept", needs: "read", answer: retention },
  "GET /api/v1/retention/preview": {
    summary: "What a retention would remove",
    needs: "admin",
    query: z.object({ days: daysSchema }),
    answer: expired,
  },
  "PUT /api/v1/retention": {
    summary: "Set retention",
    needs: "admin",
    body: retentionChangeSchema,
    answer: retention.extend({ removed: expired.nullable() }),
  },
  "GET /api/v1/erasures": {
    summary: "List past erasures",
    needs: "admin",
    answer: z.object({ erasures: z.array(erasure) }),
  },
  "GET /api/v1/erasures/preview": {
    summary: "What erasing a user would remove",
    needs: "admin",
    query: subjectSchema,
    answer: erasable,
  },
  "POST /api/v1/erasures": {
    summary: "Erase one user's turns",
    needs: "admin",
    body: subjectSchema,
    answer: erasure,
    others: { 202: ["It goes on in the background.", erasure] },
  },
  "GET /api/v1/backup": { summary: "A backup of both stores", needs: "admin", answer: { "application/x-tar": bytes } },
};
