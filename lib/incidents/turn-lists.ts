import { randomBytes } from "node:crypto";
import type { Dataset, Selection } from "@/lib/queries/dataset";
import { dropTurnList, turnListNames, writeTurnList } from "@/lib/queries/incidents/turn-lists";
import type { App } from "@/lib/server/app";
import { DAY } from "@/lib/time/units";

/** Longer than any freeze or download, on this replica or another. */
const ABANDONED_AFTER = DAY;

/** Removes what a crash left behind: old lists that no revision holds. A list's name starts with when it was made. */
async function sweep(app: App): Promise<void> {
  const names = await turnListNames(app.store.engine);
  const held = await app.settings.incidentRevision.findMany({ select: { turnList: true } });
  const kept = new Set(held.map(({ turnList }) => turnList));
  for (const name of names) {
    const abandoned = !kept.has(name) && Number.parseInt(name, 10) < Date.now() - ABANDONED_AFTER;
    if (abandoned) await dropTurnList(app.store.engine, name);
  }
}

/** Copies the selection's broken turns and names the copy. The caller drops it, or gives it to a revision. */
export async function newTurnList(app: App, data: Dataset, selection: Selection): Promise<string> {
  await sweep(app);
  const list = `${Date.now()}-${randomBytes(8).toString("hex")}`;
  await writeTurnList(data, selection, list).catch(async (error: unknown) => {
    await dropTurnList(data.engine, list);
    throw error;
  });
  return list;
}
