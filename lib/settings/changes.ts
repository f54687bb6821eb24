import type { Settings } from "./settings";

export interface Change {
  id: string;
  at: string;
  who: string;
  what: string;
}

export async function recordChange(settings: Settings, who: string, what: string): Promise<void> {
  await settings.change.create({ data: { who, what } });
}

/** Newest first, starting after the change whose id is `after`. */
export async function listChanges(
  settings: Settings,
  limit: number,
  after?: string,
): Promise<{ changes: Change[]; next: string | null }> {
  const from = after === undefined ? undefined : { cursor: { id: after }, skip: 1 };
  const rows = await settings.change.findMany({ orderBy: [{ at: "desc" }, { id: "desc" }], take: limit + 1, ...from });
  const changes = rows.slice(0, limit).map((row) => ({ ...row, at: row.at.toISOString() }));
  return { changes, next: (rows.length > limit && changes.at(-1)?.id) || null };
}
