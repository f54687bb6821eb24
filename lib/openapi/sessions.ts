import { z } from "zod";
import { NO_SUGGESTIONS } from "@/lib/queries/caps/suggest";
import { SESSION_ORDERS, type SessionList } from "@/lib/queries/sessions/list";
import type { RouteOverhead } from "@/lib/queries/sessions/overhead";
import type { Session } from "@/lib/queries/sessions/session";
import type { WhatIf } from "@/lib/queries/what-if";
import { outcomes, spend } from "./audits";
import { FINDING_QUERY } from "./findings";
import { each, flag, number, type Operations, optionals, text, time, whole } from "./operation";
import { limit, READ_QUERY, readQueryWith } from "./read-query";
import { turn } from "./turn";

const listed = spend.extend({
  ...each(text, "service", "session"),
  ...each(whole, "judged_turns", "broken_turns", "retries"),
  ...each(time, "first_seen", "last_seen"),
});

const sessionList = z.object({
  total: z.object(each(whole, "sessions", "with_broken_turns", "turns")),
  sessions: z.array(listed),
}) satisfies z.ZodType<SessionList>;

const session = listed.extend({
  outcomes,
  readings: whole,
  ...each(whole.nullable(), "actions", "peak_context", "first_request_bytes", "largest_request_bytes", "next"),
  ...each(number.nullable(), "calls_per_action", "peak_window_share", "overhead_share"),
  ...each(z.array(text), "users", "routes", "models", "versions"),
  compactions: z.array(z.object({ ts: time, ...each(whole.nullable(), "tokens_before", "tokens_after") })),
  calls: z.array(
    turn.extend({
      number: whole,
      running_cost_usd: number.nullable(),
      ...each(whole.nullable(), "prompt_tokens", "declared"),
      mismatched: flag,
    }),
  ),
}) satisfies z.ZodType<Session>;

const release = z.object({ version: text.nullable(), ...each(number.nullable(), "overhead_bytes", "tools_offered") });
const overhead = release.extend({
  service: text,
  route: text.nullable(),
  ...each(whole, "turns", "turns_with_request_id"),
  ...each(time, "first_seen", "last_seen"),
  ...each(number.nullable(), "request_bytes", "overhead_share", "actions", "calls_per_action"),
  previous: release.nullable(),
}) satisfies z.ZodType<RouteOverhead>;

const likely = number.nullable().describe("An estimate. Null where too few like turns ran under a higher cap.");
const bounds = z.object({ ...each(number.nullable(), "least", "most"), likely });
const capEffect = z.object({
  cap: whole,
  cut_turns: z.object(each(whole, "least", "most")),
  cut_share: bounds.extend({
    interval: z
      .object(each(number, "low", "high"))
      .nullable()
      .describe("The 95% interval of likely."),
  }),
  free: z.object({
    ...each(whole, "longer_turns", "shorter_turns", "unpriced_turns"),
    added_usd: bounds,
    saved_usd: number.nullable(),
  }),
});
const whatIf = z.object({
  ...each(whole, "turns", "cut_turns", "free_turns", "turns_without_output_tokens"),
  cut_by_other_limits: whole.describe("Cut by the window, a gateway or another limit that no cap lifts."),
  free_cost: spend,
  cap_in_use: whole.nullable().describe("That of most of the latest first attempts, even if the range has ended."),
  caps: z.array(capEffect),
  threshold: number.describe("The threshold truncation_rate."),
  suggested_cap: whole.nullable().describe("The lowest round cap that would likely bring cuts under the threshold."),
  suggested: capEffect.extend({ free_cost_usd: number.nullable(), free_cost_partial: flag }).nullable(),
  why_no_suggestion: z.enum(NO_SUGGESTIONS).nullable(),
  trial: z
    .object(each(whole, "cap", "turns"))
    .nullable()
    .describe("What would tell, where the logs cannot."),
}) satisfies z.ZodType<WhatIf>;

const explanation = z.object({
  ...each(whole, "bad_turns", "rest_turns"),
  differences: z.array(
    z.object({
      field: text,
      value: text.nullable(),
      ...each(number, "share_in_bad", "share_in_rest"),
      ...each(whole, "bad_turns", "rest_turns"),
    }),
  ),
});

export const SESSION_OPERATIONS: Operations = {
  "GET /api/v1/explain": {
    summary: "What sets the turns with an outcome apart",
    needs: "read_service",
    query: readQueryWith({ only: z.literal("judged"), ...FINDING_QUERY }),
    answer: explanation,
  },
  "GET /api/v1/what-if": {
    summary: "What other caps would cut and cost, and which to choose",
    needs: "read_service",
    query: readQueryWith({ cap: z.array(whole) }),
    answer: whatIf,
  },
  "GET /api/v1/sessions": {
    summary: "Rank sessions",
    needs: "read_service",
    query: readQueryWith({ sort: z.enum(SESSION_ORDERS) }),
    answer: sessionList,
  },
  "GET /api/v1/sessions/{id}": {
    summary: "One session, call by call",
    needs: "read_service",
    query: optionals({ service: text, offset: whole, limit }),
    answer: session,
  },
  "GET /api/v1/overhead": {
    summary: "Fixed overhead by route and version",
    needs: "read_service",
    query: READ_QUERY,
    answer: z.object({ total: z.object({ rows: whole }), rows: z.array(overhead) }),
  },
};
