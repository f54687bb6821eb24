import { z } from "zod";
import { mappingRules } from "@/lib/formats/mapping";
import type { Mappings } from "@/lib/ingest/entry-mapper";
import { LONGEST_NAME } from "@/lib/records/unchecked";
import { type App, stateOf } from "@/lib/server/app";
import { SECOND } from "@/lib/time/units";
import { saveActivity } from "./activity";

/** How long a mapping saved through another replica may take to apply here. */
const LONGEST_CACHED = 5 * SECOND;

export const mappingSchema = z.strictObject({
  service: z.string().trim().min(1).max(LONGEST_NAME),
  rules: mappingRules,
});
export type Mapping = z.output<typeof mappingSchema>;

function cacheOf(app: App): { mappings?: Mappings; until: number; saves: number } {
  return stateOf(app, "mappings", () => ({ until: 0, saves: 0 }));
}

export async function listMappings(app: App): Promise<Mapping[]> {
  const rows = await app.settings.mapping.findMany({ orderBy: { service: "asc" } });
  return rows.map(({ service, rules }) => ({ service, rules: JSON.parse(rules) }));
}

export async function findMapping(app: App, service: string): Promise<Mapping | undefined> {
  return (await listMappings(app)).find((mapping) => mapping.service === service);
}

/** Every post needs these, so they are kept for a moment. */
export async function currentMappings(app: App): Promise<Mappings> {
  const cache = cacheOf(app);
  if (cache.mappings && Date.now() < cache.until) return cache.mappings;
  const { saves } = cache;
  const mappings = new Map((await listMappings(app)).map(({ service, rules }) => [service, rules]));
  if (saves === cache.saves) Object.assign(cache, { mappings, until: Date.now() + LONGEST_CACHED });
  return mappings;
}

/** With no rules, the service has no mapping any more. */
export async function saveMapping(app: App, { service, rules }: Mapping): Promise<void> {
  const saved = { rules: JSON.stringify(rules) };
  if (rules.length === 0) await app.settings.mapping.deleteMany({ where: { service } });
  else await app.settings.mapping.upsert({ where: { service }, create: { service, ...saved }, update: saved });
  const cache = cacheOf(app);
  cache.until = 0;
  cache.saves++;
  // Counts that the new rules still miss are noted again with the next line.
  await saveActivity(app);
  await app.settings.sourceSample.deleteMany({ where: { service, verdict: "unread" } });
}
