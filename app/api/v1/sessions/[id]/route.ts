import { badParameter } from "@/lib/failure";
import { route } from "@/lib/http/route";
import { readSession, readSessionRequest, SESSION_PARAMETERS } from "@/lib/queries/sessions/session";
import { datasetOf } from "@/lib/server/app";
import { listed } from "@/lib/text/figures";

export const GET = route<{ id: string }>("read", async ({ app, query, params }) => {
  const unknown = [...query.keys()].find((name) => !SESSION_PARAMETERS.includes(name));
  if (unknown !== undefined) {
    throw badParameter(unknown.slice(0, 60), `unknown parameter; a session takes ${listed(SESSION_PARAMETERS)}`);
  }
  const request = readSessionRequest(params.id, query);
  const found = await readSession(await datasetOf(app), request);
  if ("services" in found) throw badParameter("service", `is needed, since ${listed(found.services)} use this id`);
  return found;
});
