import type { App } from "@/lib/server/app";
import { saveActivity } from "@/lib/sources/activity";
import { mentionsOf } from "@/lib/text/mentions";

/** Deletes the skipped and rejected lines on Sources that show the id, under whatever key, and says how many. */
export async function eraseSamples(app: App, user: string, service?: string): Promise<number> {
  await saveActivity(app);
  const mentions = mentionsOf([user]);
  // Matched here, so that the id reaches no database's log.
  const theirs = (await app.settings.sourceSample.findMany({ where: { service } })).filter(
    ({ keys, reason, field }) => {
      const shown: string[] = JSON.parse(keys).flatMap(Object.values);
      return [reason, field ?? "", ...shown].some((text) => text.search(mentions) >= 0);
    },
  );
  for (const { service, kind } of theirs) await app.settings.sourceSample.deleteMany({ where: { service, kind } });
  return theirs.length;
}
