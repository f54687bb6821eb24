import { Failure } from "@/lib/failure";
import { checked, readJson } from "@/lib/http/body";
import { route } from "@/lib/http/route";
import { BEGINNING_OF_TIME, ownPriceSchema, type PriceKey, priceKeySchema } from "@/lib/pricing/own-price";
import { deletePrice, listPrices, savePrice } from "@/lib/settings/prices";

const nameOf = ({ model, from }: PriceKey): string => (from === BEGINNING_OF_TIME ? model : `${model} from ${from}`);

export const GET = route("read", async ({ app }) => ({ prices: await listPrices(app.settings) }));

export const PUT = route("admin", async ({ app, request, changed }) => {
  const price = await readJson(request, ownPriceSchema);
  await savePrice(app.settings, price);
  changed(`Priced ${nameOf(price)} at $${price.input} in and $${price.output} out per million tokens`);
  return price;
});

export const DELETE = route("admin", async ({ app, query, changed }) => {
  const key = checked(priceKeySchema, Object.fromEntries(query));
  if (!(await deletePrice(app.settings, key))) throw new Failure(404, "There is no price for that model and date.");
  changed(`Removed the price of ${nameOf(key)}`);
  return key;
});
