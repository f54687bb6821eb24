import { z } from "zod";
import { version } from "@/package.json";
import { ACCESS_OPERATIONS } from "./access";
import { ALERT_OPERATIONS } from "./alerts";
import { AUDIT_OPERATIONS } from "./audits";
import { BUDGET_OPERATIONS } from "./budgets";
import { COMPARE_OPERATIONS } from "./compare";
import { DATA_OPERATIONS } from "./data";
import { FINDING_OPERATIONS } from "./findings";
import { INCIDENT_OPERATIONS } from "./incidents";
import { type Content, type Operation, type Operations, text } from "./operation";
import { RECORD_OPERATIONS } from "./records";
import { SESSION_OPERATIONS } from "./sessions";
import { STATEMENT_OPERATIONS } from "./statement";

const BY_TAG: Record<string, Operations> = {
  Records: RECORD_OPERATIONS,
  Audits: AUDIT_OPERATIONS,
  Compare: COMPARE_OPERATIONS,
  Budgets: BUDGET_OPERATIONS,
  Statement: STATEMENT_OPERATIONS,
  Findings: FINDING_OPERATIONS,
  Sessions: SESSION_OPERATIONS,
  Alerts: ALERT_OPERATIONS,
  Incidents: INCIDENT_OPERATIONS,
  Access: ACCESS_OPERATIONS,
  Data: DATA_OPERATIONS,
};

const FAILURE = z.object({ error: z.object({ message: text }) });

/** Read as input, objects stay open, so that a client is not broken by a field that is added later. */
function jsonSchemaOf(schema: z.ZodType): z.core.JSONSchema.JSONSchema {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, {
    io: "input",
    unrepresentable: "any",
    override: tidy,
  });
  return rest;
}

/** Drops what zod adds to every time and integer, which says nothing to a reader. */
function tidy({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  if (jsonSchema.format) delete jsonSchema.pattern;
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
}

function contentOf(content: Content): object {
  const byType = content instanceof z.ZodType ? { "application/json": content } : content;
  return Object.fromEntries(Object.entries(byType).map(([type, schema]) => [type, { schema: jsonSchemaOf(schema) }]));
}

function parametersOf(path: string, query: Operation["query"]): object[] {
  const { properties = {}, required = [] } = query ? jsonSchemaOf(query) : {};
  return [
    ...Array.from(path.matchAll(/\{(\w+)\}/g), ([, name]) => ({
      name,
      in: "path",
      required: true,
      schema: { type: "string" },
    })),
    ...Object.entries(properties).map(([name, schema]) => ({
      name,
      in: "query",
      required: required.includes(name),
      schema,
    })),
  ];
}

function described(tag: string, path: string, { summary, needs, query, body, answer, others = {} }: Operation): object {
  const answers = Object.entries({ 200: ["Done.", answer] as const, ...others });
  return {
    summary,
    tags: [tag],
    security: needs ? [{ key: [needs] }] : [],
    parameters: parametersOf(path, query),
    requestBody: body && { required: true, content: contentOf(body) },
    responses: {
      ...Object.fromEntries(
        answers.map(([status, [description, content]]) => [status, { description, content: contentOf(content) }]),
      ),
      default: { $ref: "#/components/responses/Failure" },
    },
  };
}

export function openApiDocument(publicUrl: string): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const [tag, operations] of Object.entries(BY_TAG)) {
    for (const [name, operation] of Object.entries(operations)) {
      const [method = "", path = ""] = name.split(" ");
      paths[path] = { ...paths[path], [method.toLowerCase()]: described(tag, path, operation) };
    }
  }
  const description =
    "400 names a bad parameter, 401 is no key, 403 too weak a key, 413 too large, and 503 is worth a retry.";
  return {
    openapi: "3.1.0",
    info: { title: "Turnlog", version },
    servers: [{ url: publicUrl }],
    paths,
    components: {
      securitySchemes: { key: { type: "http", scheme: "bearer" } },
      responses: { Failure: { description, content: contentOf(FAILURE) } },
    },
  };
}
