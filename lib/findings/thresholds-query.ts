import { z } from "zod";
import { badParameter } from "@/lib/failure";
import { single } from "@/lib/queries/parameters";
import { name } from "@/lib/records/values";

export const THRESHOLDS_QUERY = z.object({
  service: z.string().min(1).optional().describe("The one service whose thresholds are meant"),
});

/** The service that a call is about. A mistyped or empty parameter is an error, since it would mean every service. */
export function readService(query: URLSearchParams): string | undefined {
  const unknown = [...query.keys()].find((name) => name !== "service");
  if (unknown !== undefined) throw badParameter(unknown.slice(0, 60), "unknown parameter; the only one is service");
  const service = single(query, "service");
  if (query.has("service") && service === undefined)
    throw badParameter("service", "is empty; name one or leave it out");
  const issue = service === undefined ? undefined : name.safeParse(service).error?.issues[0];
  if (issue) throw badParameter("service", issue.message);
  return service;
}
