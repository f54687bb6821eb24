import { z } from "zod";
import type { LineError } from "@/lib/ingest/report";
import { EXACT_FIELDS, RANGED_FIELDS, TURN_KINDS } from "@/lib/queries/turn-search";
import { FIELDS } from "@/lib/records/fields";
import { ANY_FIELDS } from "@/lib/records/schemas";
import { BILLINGS, RECORD_TYPES } from "@/lib/records/types";
import { mappingSchema } from "@/lib/sources/mappings";
import { type Preview, previewSchema } from "@/lib/sources/preview";
import type { Source, SourceDetail } from "@/lib/sources/sources";
import { SAMPLE_VERDICTS } from "@/lib/sources/tally";
import { FINDING_QUERY } from "./findings";
import { bytes, each, flag, number, type Operation, type Operations, optionals, text, time, whole } from "./operation";
import { readQueryWith } from "./read-query";
import { turn } from "./turn";

const record = ANY_FIELDS.extend(
  optionals({
    type: z.enum(RECORD_TYPES),
    ts: z.union([text, number]).describe("ISO 8601, or an epoch in s, ms, µs or ns."),
    text: text.describe("The reply. It is measured and dropped."),
    error: z.unknown(),
    http_status: whole.describe("Of a failed call. It tells a rejected request, and is dropped."),
    tags: z.record(text, z.union([text, number, flag])),
  }).shape,
);

const counts = each(whole, "accepted", "skipped", "rejected");
const lineError = z.object({ line: whole, field: text.nullable(), message: text }) satisfies z.ZodType<LineError>;
const report = z.object({ ...counts, warnings: z.array(text), errors: z.array(lineError) });

const keyShapes = z.array(z.object(each(text, "path", "value")));

const billingCounts = z.object({
  for_actions: whole.describe("Stored refunds and charges."),
  unmatched: whole.describe("Those of them that name no stored turn."),
  last_unmatched: time.nullable(),
  plans: whole,
});

const source = z.object({
  ...counts,
  service: text,
  last_seen: time,
  newest_turn: time.nullable(),
  per_minute: number,
  last_hour: z.array(number),
  unread_paths: z.array(text).describe("Where its lines hold counts that were not read."),
  skipped_billing: flag.describe("Some lines were skipped that look like billing records."),
  billing: billingCounts,
  formats: z.array(z.object({ ...counts, format: text })),
}) satisfies z.ZodType<Source>;

const sourceDetail = source.extend({
  ...each(whole, "turns_looked_at", "startups", "context_readings"),
  billing: billingCounts.extend({
    unmatched_plans: whole.describe("Plans whose user has no turn."),
    latest_unmatched: z.array(
      z.object({
        ts: time,
        ...each(text.nullable(), "env", "user", "request_id", "turn_id"),
        billing: z.enum(BILLINGS).nullable(),
        charged: number.nullable(),
      }),
    ),
  }),
  fields: z.array(
    z.object({
      field: z.enum(FIELDS),
      essential: flag.optional(),
      unlocks: text,
      turns: whole,
    }),
  ),
  samples: z.array(
    z.object({
      verdict: z.enum(SAMPLE_VERDICTS),
      ...each(text, "format", "reason"),
      field: text.nullable(),
      keys: keyShapes,
      seen: time,
    }),
  ),
  rules: mappingSchema.shape.rules,
}) satisfies z.ZodType<SourceDetail>;

const preview = z.object({
  ...counts,
  warnings: z.array(text),
  lines: z.array(
    z.object({
      line: whole,
      verdict: z.enum(["accepted", "skipped", "rejected"]),
      ...each(text, "service", "format"),
      ...each(text.nullable(), "reason", "field"),
      records: z.array(z.record(text, z.unknown())),
      keys: keyShapes,
    }),
  ),
  proposals: z
    .array(z.object({ rule: mappingSchema.shape.rules.element, example: text, note: text.nullable() }))
    .describe("Rules that the lines seem to need as well. They go before the ones that were tried."),
  paths: z.array(text).describe("The paths in the lines that a rule can read."),
}) satisfies z.ZodType<Preview>;

function otlp(signal: string): Operation {
  const content = { "application/json": z.object({}), "application/x-protobuf": bytes };
  return {
    summary: `Send ${signal} by OTLP/HTTP, whose own form errors take`,
    needs: "ingest",
    body: content,
    answer: content,
  };
}

export const RECORD_OPERATIONS: Operations = {
  "POST /api/v1/turns": {
    summary: "Send records, in any supported format",
    needs: "ingest",
    query: optionals({
      ...each(
        text.describe("Fills in where a record lacks it. Other fields and tag.NAME work alike."),
        "service",
        "env",
        "billing",
      ),
      tz: text.describe("The zone of times that name none."),
      file: text.describe("The file that the lines are from, for formats that need earlier lines."),
      dates: previewSchema.shape.dates,
    }),
    body: { "application/json": record.or(z.array(record)), "application/x-ndjson": text, "text/csv": text },
    answer: report,
    others: { 422: ["Something was rejected and nothing was accepted.", report] },
  },
  "POST /v1/traces": otlp("traces"),
  "POST /v1/logs": otlp("logs"),
  "POST /v1/metrics": {
    ...otlp("metrics"),
    summary: "Refuse metrics in OTLP's own form, for an SDK that sends every signal",
    others: { 404: ["Always: Turnlog takes no metrics.", z.object({ message: text })] },
  },
  "GET /api/v1/turns": {
    summary: "List or export turns, newest first",
    needs: "read_service",
    query: readQueryWith({
      cursor: text.describe("The next of the answer before."),
      format: z.enum(["json", "csv", "ndjson"]).describe("csv and ndjson give every matching turn."),
      only: z.array(z.enum(Object.keys(TURN_KINDS))),
      ...FINDING_QUERY,
      ...each(text, ...EXACT_FIELDS),
      ...each(text.describe("A number, or a range such as 1000..1499."), ...RANGED_FIELDS),
    }),
    answer: {
      "application/json": z.object({ turns: z.array(turn), next: text.nullable() }),
      "text/csv": text,
      "application/x-ndjson": text,
    },
  },
  "GET /api/v1/values": {
    summary: "A field's commonest values, or with field=tags, the names of tags",
    needs: "read",
    query: readQueryWith({ search: text }).extend({ field: text }),
    answer: z
      .object({ values: z.array(z.object({ value: text.nullable(), turns: whole })) })
      .or(z.object({ names: z.array(text) })),
  },
  "GET /api/v1/sources": {
    summary: "What each service sends; in detail for those named",
    needs: "read_service",
    query: optionals({ service: z.array(text) }),
    answer: z.object({ sources: z.array(sourceDetail.or(source)) }),
  },
  "POST /api/v1/sources/preview": {
    summary: "See how lines would be read and which rules they need, without storing them",
    needs: "read",
    body: previewSchema,
    answer: preview,
  },
  "GET /api/v1/mappings": {
    summary: "List the mappings",
    needs: "read",
    answer: z.object({ mappings: z.array(mappingSchema) }),
  },
  "PUT /api/v1/mappings": {
    summary: "Save a service's mapping",
    needs: "admin",
    body: mappingSchema,
    answer: mappingSchema,
  },
  "DELETE /api/v1/mappings": {
    summary: "Remove a service's mapping",
    needs: "admin",
    query: mappingSchema.pick({ service: true }),
    answer: z.object({ service: text }),
  },
};
