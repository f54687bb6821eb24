import { z } from "zod";
import { modelKey } from "@/lib/records/model-name";
import { amount, name } from "@/lib/records/values";

export const BEGINNING_OF_TIME = "1970-01-01";

/** Names one of a user's prices: its model and the UTC date from which it holds. */
export const priceKeySchema = z.strictObject({
  model: name.refine((model) => model !== "", "expected a model's name"),
  from: z.iso
    .date("expected a date such as 2026-03-01")
    .nullish()
    .transform((date) => date ?? BEGINNING_OF_TIME),
});

const optionalRate = amount.nullish().transform((rate) => rate ?? null);

/** A user's own price, in dollars per million tokens. */
export const ownPriceSchema = priceKeySchema.extend({
  input: amount,
  output: amount,
  cache_read: optionalRate,
  cache_write: optionalRate,
});

export type PriceKey = z.output<typeof priceKeySchema>;
export type OwnPrice = z.output<typeof ownPriceSchema>;

/** Prices for this very name come first; then those for its plain name, which cover every vendor and date of it. */
export function ownPricesFor(model: string, prices: readonly OwnPrice[]): OwnPrice[] {
  const latestFirst = prices.toSorted((a, b) => b.from.localeCompare(a.from));
  const named = (name: string): OwnPrice[] => latestFirst.filter((price) => price.model.toLowerCase() === name);
  return [...named(model.toLowerCase()), ...named(modelKey(model))];
}
