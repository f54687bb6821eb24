import { z } from "zod";
import { LONGEST_NAME } from "@/lib/records/unchecked";
import { amount } from "@/lib/records/values";
import type { Settings } from "@/lib/settings/settings";
import { monthSpan } from "@/lib/time/months";

const name = z.string().trim().max(LONGEST_NAME);

/** Providers and models match whatever their case, so each has one spelling here. */
export const amountKeySchema = z.strictObject({
  month: z.string().refine((text) => monthSpan(text, "UTC"), "expected a month such as 2026-11"),
  provider: name.min(1, "name the provider").toLowerCase(),
  model: name.toLowerCase().default("").describe("Without one, the amount is the provider's whole bill."),
  service: name.default("").describe("Without one, the amount covers every service."),
});
export const amountSchema = amountKeySchema.extend({ usd: amount });

/** Chooses daily totals to remove. */
export const totalsKeySchema = amountKeySchema.pick({ month: true, provider: true }).extend({
  service: name.optional().describe("Only those sent for this service, or if empty for none. By default, all."),
});

export type AmountKey = z.output<typeof amountKeySchema>;
/** What a provider billed for a month, as someone typed it in. */
export type TypedAmount = z.output<typeof amountSchema>;

export function listAmounts(settings: Settings, months?: string[]): Promise<TypedAmount[]> {
  return settings.billedAmount.findMany({
    where: months && { month: { in: months } },
    orderBy: [{ month: "desc" }, { provider: "asc" }, { model: "asc" }, { service: "asc" }],
  });
}

export async function saveAmount(settings: Settings, { usd, ...key }: TypedAmount): Promise<void> {
  await settings.billedAmount.upsert({
    where: { month_provider_model_service: key },
    create: { ...key, usd },
    update: { usd },
  });
}

/** Tells whether there was such an amount. */
export async function deleteAmount(settings: Settings, key: AmountKey): Promise<boolean> {
  return (await settings.billedAmount.deleteMany({ where: key })).count > 0;
}

/** "openai for 2026-11", or "openai (gpt-4o, chat) for 2026-11". */
export function describeAmount({ month, provider, model, service }: AmountKey): string {
  const within = [model, service].filter(Boolean).join(", ");
  return `${provider}${within && ` (${within})`} for ${month}`;
}
