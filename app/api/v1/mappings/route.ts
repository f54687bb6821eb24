import { Failure } from "@/lib/failure";
import { checked, readJson } from "@/lib/http/body";
import { route } from "@/lib/http/route";
import { listMappings, mappingSchema, saveMapping } from "@/lib/sources/mappings";
import { counted } from "@/lib/text/figures";

export const GET = route("read", async ({ app }) => ({ mappings: await listMappings(app) }));

export const PUT = route("admin", async ({ app, request, changed }) => {
  const mapping = await readJson(request, mappingSchema);
  await saveMapping(app, mapping);
  changed(`Saved the mapping of ${mapping.service}, with ${counted(mapping.rules.length, "rule")}`);
  return mapping;
});

export const DELETE = route("admin", async ({ app, query, changed }) => {
  const { service } = checked(mappingSchema.pick({ service: true }), Object.fromEntries(query));
  const exists = (await listMappings(app)).some((mapping) => mapping.service === service);
  if (!exists) throw new Failure(404, "That service has no mapping.");
  await saveMapping(app, { service, rules: [] });
  changed(`Removed the mapping of ${service}`);
  return { service };
});
