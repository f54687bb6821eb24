import type { OwnPrice, PriceKey } from "@/lib/pricing/own-price";
import type { Settings } from "./settings";

export async function listPrices(settings: Settings): Promise<OwnPrice[]> {
  const rows = await settings.price.findMany({ orderBy: [{ model: "asc" }, { from: "asc" }] });
  return rows.map(({ cacheRead, cacheWrite, ...price }) => ({
    ...price,
    cache_read: cacheRead,
    cache_write: cacheWrite,
  }));
}

/** Names match whatever their case, so one model and date must not be stored under two spellings. */
function keyOf({ model, from }: PriceKey): PriceKey {
  return { model: model.toLowerCase(), from };
}

export async function savePrice(settings: Settings, price: OwnPrice): Promise<void> {
  const key = keyOf(price);
  const rates = {
    input: price.input,
    output: price.output,
    cacheRead: price.cache_read,
    cacheWrite: price.cache_write,
  };
  await settings.price.upsert({ where: { model_from: key }, create: { ...key, ...rates }, update: rates });
}

/** Whether there was such a price. */
export async function deletePrice(settings: Settings, key: PriceKey): Promise<boolean> {
  return (await settings.price.deleteMany({ where: keyOf(key) })).count > 0;
}
