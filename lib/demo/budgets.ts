import type { BudgetFields } from "@/lib/settings/budgets";

/** The simulated week keeps these on any date, so that its findings are those of its incidents. */
export const DEMO_BUDGETS: readonly BudgetFields[] = [
  { filters: { service: ["code-agent"] }, period: "month", usd: 2500 },
  { filters: { service: ["support-chat"], billing: ["free"] }, period: "day", usd: 1.5 },
];
