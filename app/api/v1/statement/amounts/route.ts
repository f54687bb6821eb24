import { Failure } from "@/lib/failure";
import { checked, readJson } from "@/lib/http/body";
import { route } from "@/lib/http/route";
import {
  amountKeySchema,
  amountSchema,
  deleteAmount,
  describeAmount,
  listAmounts,
  saveAmount,
} from "@/lib/statement/amounts";
import { dollars } from "@/lib/text/figures";

export const GET = route("read", async ({ app }) => ({ amounts: await listAmounts(app.settings) }));

export const PUT = route("admin", async ({ app, request, changed }) => {
  const amount = await readJson(request, amountSchema);
  await saveAmount(app.settings, amount);
  changed(`Set the bill of ${describeAmount(amount)} to ${dollars(amount.usd)}`);
  return amount;
});

export const DELETE = route("admin", async ({ app, query, changed }) => {
  const key = checked(amountKeySchema, Object.fromEntries(query));
  if (!(await deleteAmount(app.settings, key))) throw new Failure(404, "No such amount was typed in.");
  changed(`Removed the bill of ${describeAmount(key)}`);
  return key;
});
