import { badParameter } from "@/lib/failure";
import { route } from "@/lib/http/route";
import { readSession, readSessionRequest } from "@/lib/queries/sessions/session";
import { datasetOf } from "@/lib/server/app";
import { listed } from "@/lib/text/figures";

export const GET = route<{ id: string }>("read_service", async ({ app, query, params }) => {
  const request = readSessionRequest(params.id, query);
  const found = await readSession(await datasetOf(app), request);
  if ("services" in found) throw badParameter("service", `is needed, since ${listed(found.services)} use this id`);
  return found;
});
