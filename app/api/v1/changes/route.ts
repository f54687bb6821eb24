import { route } from "@/lib/http/route";
import { HIGHEST_LIMIT, single, wholeNumber } from "@/lib/queries/parameters";
import { listChanges } from "@/lib/settings/changes";

export const GET = route("admin", ({ app, query }) =>
  listChanges(app.settings, wholeNumber(query, "limit", 1, HIGHEST_LIMIT) ?? 100, single(query, "cursor")),
);
