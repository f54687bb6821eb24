import { Failure } from "@/lib/failure";
import { checked, readJson } from "@/lib/http/body";
import { route } from "@/lib/http/route";
import { ownPriceSchema, priceKeySchema } from "@/lib/pricing/own-price";
import { deletePrice, listPrices, savePrice } from "@/lib/settings/prices";

export const GET = route("read", async ({ app }) => ({ prices: await listPrices(app.settings) }));

export const PUT = route("admin", async ({ app, request }) => {
  const price = await readJson(request, ownPriceSchema);
  await savePrice(app.settings, price);
  return price;
});

export const DELETE = route("admin", async ({ app, query }) => {
  const key = checked(priceKeySchema, Object.fromEntries(query));
  if (!(await deletePrice(app.settings, key))) throw new Failure(404, "There is no price for that model and date.");
  return key;
});
