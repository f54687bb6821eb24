import { Failure } from "@/lib/failure";
import { checked, readJson } from "@/lib/http/body";
import { route } from "@/lib/http/route";
import { findMapping, listMappings, type Mapping, mappingSchema, saveMapping } from "@/lib/sources/mappings";
import { counted } from "@/lib/text/figures";

/** So that rules which were replaced by mistake can be put back. */
const recall = (old: Mapping | undefined): string => (old ? `. It was ${JSON.stringify(old.rules)}` : "");

export const GET = route("read", async ({ app }) => ({ mappings: await listMappings(app) }));

export const PUT = route("admin", async ({ app, request, changed }) => {
  const mapping = await readJson(request, mappingSchema);
  const old = await findMapping(app, mapping.service);
  await saveMapping(app, mapping);
  changed(`Saved the mapping of ${mapping.service}, with ${counted(mapping.rules.length, "rule")}${recall(old)}`);
  return mapping;
});

export const DELETE = route("admin", async ({ app, query, changed }) => {
  const { service } = checked(mappingSchema.pick({ service: true }), Object.fromEntries(query));
  const old = await findMapping(app, service);
  if (!old) throw new Failure(404, "That service has no mapping.");
  await saveMapping(app, { service, rules: [] });
  changed(`Removed the mapping of ${service}${recall(old)}`);
  return { service };
});
