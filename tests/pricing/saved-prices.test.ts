import { expect, test } from "vitest";
import { ownPriceSchema } from "@/lib/pricing/own-price";
import { deletePrice, listPrices, savePrice } from "@/lib/settings/prices";
import { openTestApp } from "../support/app";

const { settings } = await openTestApp();

test("a price saved with space around its name is listed, replaced and removed under the trimmed one", async () => {
  const key = { model: "my-llm", from: "1970-01-01" };
  await settings.price.create({ data: { ...key, model: " my-llm ", input: 1, output: 2 } });
  const unset = { cache_read: null, cache_write: null, cache_write_1h: null };
  expect(await listPrices(settings)).toEqual([{ ...key, input: 1, output: 2, ...unset, tiers: {}, extra_usage: {} }]);

  const rates = { input: 3, output: 4, cache_write_1h: 5, extra_usage: { web_searches: 6 } };
  await savePrice(
    settings,
    ownPriceSchema.parse({ model: "My-LLM ", ...rates, tiers: { batch: { input: 1, output: 2 } } }),
  );
  expect(await listPrices(settings)).toEqual([
    { ...key, ...unset, ...rates, tiers: { batch: { input: 1, output: 2, ...unset } } },
  ]);

  expect(await deletePrice(settings, key)).toBe(true);
  expect(await listPrices(settings)).toEqual([]);
});
