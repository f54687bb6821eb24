import { z } from "zod";
import { BUDGET_CHANGES, NEW_BUDGET } from "@/lib/budgets/input";
import { BUDGET_STATES, type BudgetStatus, UNKNOWN_CAUSES } from "@/lib/budgets/status";
import { type Budget, PERIODS } from "@/lib/settings/budgets";
import { each, filters, idOnly, number, type Operations, text, time, whole } from "./operation";

const budget = z.object({ id: text, filters, period: z.enum(PERIODS), usd: number }) satisfies z.ZodType<Budget>;

const status = budget.extend({
  ...each(time, "from", "to"),
  state: z.enum(BUDGET_STATES),
  unknown_because: z.enum(UNKNOWN_CAUSES).nullable(),
  spent: z.object({ cost_usd: number.nullable(), ...each(whole, "turns", "unpriced_turns", "partial_turns") }),
  forecast_usd: number.nullable(),
  finding: text.nullable(),
  series: z.array(z.object({ start: time, ...each(number.nullable(), "spent_usd", "forecast_usd") })),
}) satisfies z.ZodType<BudgetStatus>;

const query = z.object({ service: text.optional().describe("Only the budgets that are for this service alone") });

export const BUDGET_OPERATIONS: Operations = {
  "GET /api/v1/budgets": {
    summary: "List the budgets, each with its spend and forecast",
    needs: "read_service",
    query,
    answer: z.object({ budgets: z.array(status) }),
  },
  "POST /api/v1/budgets": { summary: "Add a budget", needs: "admin", body: NEW_BUDGET, answer: budget },
  "GET /api/v1/budgets/{id}": {
    summary: "One budget, with its spend and forecast",
    needs: "read_service",
    query,
    answer: status,
  },
  "PATCH /api/v1/budgets/{id}": { summary: "Change a budget", needs: "admin", body: BUDGET_CHANGES, answer: budget },
  "DELETE /api/v1/budgets/{id}": { summary: "Remove a budget", needs: "admin", answer: idOnly },
};
