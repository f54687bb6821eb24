import { Failure } from "@/lib/failure";
import { checked } from "@/lib/http/body";
import { route } from "@/lib/http/route";
import { removeDailyTotals } from "@/lib/queries/daily-totals";
import { describeAmount, totalsKeySchema } from "@/lib/statement/amounts";
import { readMonth } from "@/lib/statement/parameters";

export const DELETE = route("admin", async ({ app, query, changed }) => {
  const key = checked(totalsKeySchema, Object.fromEntries(query));
  const removed = await removeDailyTotals(app.store.engine, readMonth(key.month, "UTC"), key);
  if (removed === 0) throw new Failure(404, "There are no such daily totals.");
  changed(`Removed the daily totals of ${describeAmount({ model: "", service: "", ...key })}`);
  return { removed };
});
