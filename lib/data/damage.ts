import { type App, stateOf } from "@/lib/server/app";
import { countCorruptReads, setAsideCorruptParts } from "@/lib/store/corrupt-parts";
import { type Damage, listDamage, unlistDamagedPieces } from "@/lib/store/damage";
import { describeDamage, isLoss, locateDamage } from "./damage-words";

function seenBy(app: App): { logged: Set<string>; corruptReads: number } {
  return stateOf(app, "damage", () => ({ logged: new Set<string>(), corruptReads: 0 }));
}

export function readDamage({ store, config }: App): Promise<Damage[]> {
  return listDamage(store.engine, config.clickhouseUrl ? undefined : config.dataDir);
}

/** Logs each damaged file, once in the life of the process. */
export async function logDamage(app: App): Promise<Damage[]> {
  const { logged } = seenBy(app);
  const damage = await readDamage(app);
  const fresh = damage.filter((each) => !logged.has(locateDamage(each)));
  // A ClickHouse server finds damage at its own start, which need not be Turnlog's.
  if (fresh.length > 0) await unlistDamagedPieces(app.store.engine);
  for (const each of fresh) {
    app.log[isLoss(each) ? "error" : "warn"](each, describeDamage([each]));
    logged.add(locateDamage(each));
  }
  return damage;
}

/** Checks the embedded engine's files if a read has met corruption since the last call. */
export async function setAsideIfCorrupt(app: App): Promise<void> {
  const [seen, { engine }] = [seenBy(app), app.store];
  if (app.config.clickhouseUrl || (await countCorruptReads(engine)) === seen.corruptReads) return;
  await setAsideCorruptParts(engine);
  // The check raises the same errors.
  seen.corruptReads = await countCorruptReads(engine);
}
