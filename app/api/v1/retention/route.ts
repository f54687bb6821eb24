import { changeRetention, readRetention, retentionChangeSchema } from "@/lib/data/retention";
import { readJson } from "@/lib/http/body";
import { route } from "@/lib/http/route";
import { counted } from "@/lib/text/figures";

export const GET = route("read", ({ app }) => readRetention(app.settings, Date.now()));

export const PUT = route("admin", async ({ app, request, caller, changed }) => {
  const change = await readJson(request, retentionChangeSchema);
  const retention = await changeRetention(app, change, caller.name, Date.now());
  changed(change.days === null ? "Turned retention off" : `Set retention to ${counted(change.days, "day")}`);
  return retention;
});
