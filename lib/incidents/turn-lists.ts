import { randomBytes } from "node:crypto";
import type { Dataset, Selection } from "@/lib/queries/dataset";
import { listedRefunds, WITH_REFUNDS, writeRefundList } from "@/lib/queries/incidents/refund-lists";
import { dropTurnList, turnListNames, writeTurnList } from "@/lib/queries/incidents/turn-lists";
import { type App, datasetOf } from "@/lib/server/app";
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

type Writer = (data: Dataset, selection: Selection, list: string) => Promise<void>;

/** Copies the selection's broken turns and refunds, and names the copy. The caller drops it, or gives it to a revision. */
export async function newTurnList(
  app: App,
  data: Dataset,
  selection: Selection,
  writers: readonly Writer[] = [writeTurnList, writeRefundList],
): Promise<string> {
  await sweep(app);
  const list = `${Date.now()}-${randomBytes(8).toString("hex")}${WITH_REFUNDS}`;
  try {
    for (const write of writers) await write(data, selection, list);
  } catch (error) {
    await dropTurnList(data.engine, list);
    throw error;
  }
  return list;
}

/** Reads a copy that is made for the purpose, so that a long download shows one moment. */
export async function* fromNewList<Page>(
  app: App,
  selection: Selection,
  read: (engine: Dataset["engine"], list: string) => AsyncGenerator<Page>,
  writers?: readonly Writer[],
): AsyncGenerator<Page> {
  const data = await datasetOf(app);
  const list = await newTurnList(app, data, selection, writers);
  try {
    yield* read(data.engine, list);
  } finally {
    await dropTurnList(data.engine, list);
  }
}

/** The actions that are owed now. */
export function currentRefunds(app: App, selection: Selection): AsyncGenerator<object[]> {
  return fromNewList(app, selection, listedRefunds, [writeRefundList]);
}
