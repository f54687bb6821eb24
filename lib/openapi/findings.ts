import { z } from "zod";
import { acknowledgementSchema, muteSchema } from "@/lib/findings/actions";
import { KINDS, SEVERITIES } from "@/lib/findings/kinds";
import { THRESHOLD_NAMES, thresholdChangesSchema } from "@/lib/findings/thresholds";
import { THRESHOLDS_QUERY } from "@/lib/findings/thresholds-query";
import type { Finding, ProblemEpisode, ProblemPlace } from "@/lib/findings/types";
import { each, filters, flag, number, type Operation, type Operations, text, time, whole } from "./operation";
import { READ_QUERY } from "./read-query";

const standing = z.object({
  ...each(text, "id", "title"),
  severity: z.enum(SEVERITIES),
  state: z.enum(["open", "acknowledged", "resolved"]),
  live: flag,
  ...each(time, "first_seen", "last_seen"),
});

const chart = z.object({ caption: text, unit: z.enum(["share", "turns", "tokens", "bytes", "dollars"]) });
const labelled = z.object({ label: text, value: number });

export const finding = standing.extend({
  episode: text,
  kind: z.enum(KINDS),
  ...each(filters, "scope", "place"),
  turn_search: filters.nullable(),
  advice: text,
  turns: whole,
  resolved_at: time.nullable(),
  reopened: flag,
  spells: z.array(z.object(each(time, "from", "to"))),
  onset: z.object({
    at: time.nullable(),
    version: z.object({ ...each(text, "name", "previous"), first_seen: time }).nullable(),
    marker: z.object({ title: text, ts: time }).nullable(),
  }),
  impact: z.object({
    ...each(whole, "turns", "unpriced_turns", "partial_turns"),
    users: whole.nullable(),
    cost_usd: number.nullable(),
    cost_is: z.enum(["spent", "extra"]),
    at_least: flag,
  }),
  evidence: z.union([
    chart.extend({
      type: z.literal("series"),
      interval: whole,
      points: z.array(z.object({ start: time, value: number.nullable(), bad: flag })),
      line: labelled.optional(),
    }),
    chart.extend({ type: z.literal("bars"), bars: z.array(labelled.extend({ bad: flag })) }),
  ]),
  sessions: z.array(text),
  acknowledgement: z.object({ by: text, at: time, note: text.nullable() }).nullable(),
  mute: z.object({ ...each(text, "by", "reason"), at: time, until: time.nullable() }).nullable(),
}) satisfies z.ZodType<Finding>;

const episode = finding
  .pick({
    id: true,
    title: true,
    severity: true,
    state: true,
    last_seen: true,
    resolved_at: true,
    reopened: true,
    impact: true,
    acknowledgement: true,
    mute: true,
  })
  .extend({ finding: text, began: time }) satisfies z.ZodType<ProblemEpisode>;

const place = finding
  .pick({ place: true, severity: true, state: true, turns: true })
  .extend({ findings: z.array(text) }) satisfies z.ZodType<ProblemPlace>;

const problem = standing.extend({
  muted: flag,
  findings: z.array(text),
  places: z.array(place),
  episodes: z.array(episode),
  impact: finding.shape.impact,
  onset: finding.shape.onset,
});

/** Of `turns` and `explain`. */
export const FINDING_QUERY = {
  finding: text.describe("A finding's id, for exactly the turns that it counts."),
  found_among: text.describe("Goes with finding, where its turn_search has it."),
};

const inProblem = finding.extend({ problem: text });
const figures = z.object(each(number, ...THRESHOLD_NAMES));
const thresholds = z.object({
  ...each(figures, "thresholds", "defaults"),
  services: z.record(text, figures.partial()),
});

function response(summary: string, body?: z.ZodType): Operation {
  return { summary, needs: "respond", query: READ_QUERY, body, answer: z.object({ ids: z.array(text) }) };
}

export const FINDING_OPERATIONS: Operations = {
  "GET /api/v1/findings": {
    summary: "Findings in any range, and the problems that they make up",
    needs: "read_service",
    query: READ_QUERY,
    answer: z.object({
      findings: z.array(inProblem),
      total_findings: whole,
      problems: z.array(problem),
    }),
  },
  "GET /api/v1/findings/{id}": { summary: "One finding", needs: "read_service", query: READ_QUERY, answer: inProblem },
  "POST /api/v1/findings/{id}/acknowledge": response("Acknowledge a finding", acknowledgementSchema),
  "DELETE /api/v1/findings/{id}/acknowledge": response("Withdraw an acknowledgement"),
  "POST /api/v1/findings/{id}/mute": response("Mute a finding", muteSchema),
  "DELETE /api/v1/findings/{id}/mute": response("Unmute a finding"),
  "GET /api/v1/thresholds": {
    summary: "The thresholds in force",
    needs: "read",
    query: THRESHOLDS_QUERY,
    answer: thresholds,
  },
  "PATCH /api/v1/thresholds": {
    summary: "Change thresholds; null restores a default",
    needs: "admin",
    query: THRESHOLDS_QUERY,
    body: thresholdChangesSchema,
    answer: thresholds,
  },
};
