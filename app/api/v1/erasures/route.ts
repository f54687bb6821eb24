import { eraseUser, listErasures, subjectSchema } from "@/lib/data/erasure";
import { readJson } from "@/lib/http/body";
import { route } from "@/lib/http/route";
import { counted } from "@/lib/text/figures";

export const GET = route("admin", async ({ app }) => ({ erasures: await listErasures(app.settings) }));

export const POST = route("admin", async ({ app, request, caller, changed }) => {
  const erasure = await eraseUser(app, await readJson(request, subjectSchema), caller.name);
  changed(`Erased ${counted(erasure.turns, "turn")} of one user (${erasure.id})`);
  return Response.json(erasure, { status: erasure.finished_at ? 200 : 202 });
});
