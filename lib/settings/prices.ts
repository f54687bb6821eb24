import type { OwnPrice, PriceKey } from "@/lib/pricing/own-price";
import type { Settings } from "./settings";

/** Names match whatever their case and the space around them, so one model and date must have one spelling. */
function normalKey({ model, from }: PriceKey): PriceKey {
  return { model: model.trim().toLowerCase(), from };
}

/** Release 0.1.0 kept the space around a name, and its backups bring such names back. A trimmed name outranks them. */
export async function listPrices(settings: Settings): Promise<OwnPrice[]> {
  const prices = new Map<string, OwnPrice>();
  for (const row of await settings.price.findMany({ orderBy: { model: "asc" } })) {
    const key = normalKey(row);
    const order = `${key.model}\0${key.from}`;
    if (prices.has(order) && row.model !== key.model) continue;
    prices.set(order, {
      ...key,
      input: row.input,
      output: row.output,
      cache_read: row.cacheRead,
      cache_write: row.cacheWrite,
      cache_write_1h: row.cacheWrite1h,
      tiers: (row.tiers ?? {}) as OwnPrice["tiers"],
      extra_usage: (row.extraUsage ?? {}) as OwnPrice["extra_usage"],
    });
  }
  return [...prices].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, price]) => price);
}

export async function savePrice(settings: Settings, price: OwnPrice): Promise<void> {
  const key = normalKey(price);
  const rates = {
    input: price.input,
    output: price.output,
    cacheRead: price.cache_read,
    cacheWrite: price.cache_write,
    cacheWrite1h: price.cache_write_1h,
    tiers: price.tiers,
    extraUsage: price.extra_usage,
  };
  await settings.price.upsert({ where: { model_from: key }, create: { ...key, ...rates }, update: rates });
}

/** Removes it under every spelling, and tells whether there was such a price. */
export async function deletePrice(settings: Settings, key: PriceKey): Promise<boolean> {
  const { model, from } = normalKey(key);
  const rows = await settings.price.findMany({ where: { from } });
  const spellings = rows.filter((row) => normalKey(row).model === model).map((row) => row.model);
  return (await settings.price.deleteMany({ where: { from, model: { in: spellings } } })).count > 0;
}
