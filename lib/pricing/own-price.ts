import { z } from "zod";
import { modelKey } from "@/lib/records/model-name";
import { SERVICE_TIERS } from "@/lib/records/types";
import { amount, COUNT_NAME, name } from "@/lib/records/values";
import { isExtraUnit } from "./rates";

export const BEGINNING_OF_TIME = "1970-01-01";

/** Names one of a user's prices: its model and the UTC date from which it holds. */
export const priceKeySchema = z.strictObject({
  model: name.transform((model) => model.trim()).refine((model) => model !== "", "expected a model's name"),
  from: z.iso
    .date("expected a date such as 2026-03-01")
    .nullish()
    .transform((date) => date ?? BEGINNING_OF_TIME),
});

const optionalRate = amount.nullish().transform((rate) => rate ?? null);

const tokenRates = z.strictObject({
  input: amount,
  output: amount,
  cache_read: optionalRate,
  cache_write: optionalRate,
  cache_write_1h: optionalRate,
});

const MOST_EXTRA_RATES = 32;

const extraRates = z.record(z.string(), amount).superRefine((rates, context) => {
  const units = Object.keys(rates);
  if (units.length > MOST_EXTRA_RATES) context.addIssue(`has over ${MOST_EXTRA_RATES} rates`);
  for (const unit of units.filter((unit) => !COUNT_NAME.test(unit) || !isExtraUnit(unit))) {
    const message = "expected a name such as web_searches, requests, input_audio_tokens or output_image_tokens";
    context.addIssue({ code: "custom", path: [unit.slice(0, 64)], message });
  }
});

/** A user's own price, in dollars per million tokens and per thousand of anything else. */
export const ownPriceSchema = priceKeySchema.extend({
  ...tokenRates.shape,
  tiers: z
    .partialRecord(z.enum(SERVICE_TIERS), tokenRates)
    .nullish()
    .transform((tiers) => tiers ?? {}),
  extra_usage: extraRates.nullish().transform((rates) => rates ?? {}),
});

export type PriceKey = z.output<typeof priceKeySchema>;
export type TokenRates = z.output<typeof tokenRates>;
export type OwnPrice = z.output<typeof ownPriceSchema>;

/** Prices for this very name come first; then those for its plain name, which cover every vendor and date of it. */
export function ownPricesFor(model: string, prices: readonly OwnPrice[]): OwnPrice[] {
  const latestFirst = prices.toSorted((a, b) => b.from.localeCompare(a.from));
  const named = (name: string): OwnPrice[] => latestFirst.filter((price) => price.model.toLowerCase() === name);
  return [...named(model.trim().toLowerCase()), ...named(modelKey(model.trim()))];
}
