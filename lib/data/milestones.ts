import type { Settings } from "@/lib/settings/settings";

/** The end of the last backup, and the start of a restore until it has finished. */
type Milestone = "backup" | "restore";

export async function timeOf(settings: Settings, name: Milestone): Promise<Date | undefined> {
  return (await settings.milestone.findUnique({ where: { name } }))?.at;
}

export async function mark(settings: Settings, name: Milestone, at: Date): Promise<void> {
  await settings.milestone.upsert({ where: { name }, create: { name, at }, update: { at } });
}

export async function unmark(settings: Settings, name: Milestone): Promise<void> {
  await settings.milestone.deleteMany({ where: { name } });
}

/** Half a backup would give figures that look whole. */
export async function refuseHalfRestored(settings: Settings): Promise<void> {
  if (await timeOf(settings, "restore")) {
    throw new Error("A restore into these stores has not finished. Let it end, or run turnlog restore again.");
  }
}
