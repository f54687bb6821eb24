import { liesWithin } from "@/lib/findings/budgets/scope";
import { readService } from "@/lib/findings/thresholds-query";
import type { Budget } from "@/lib/settings/budgets";

/** Which budgets a query asks for. With a `service`, as a tied key has, only those that tell of no other. */
export function readVisibility(query: URLSearchParams): (budget: Budget) => boolean {
  const service = readService(query);
  return ({ filters }) => service === undefined || liesWithin(filters, { service: [service] });
}
