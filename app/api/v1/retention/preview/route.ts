import { z } from "zod";
import { daysSchema, showRetention } from "@/lib/data/retention";
import { checked } from "@/lib/http/body";
import { route } from "@/lib/http/route";

export const GET = route("admin", ({ app, query, caller }) => {
  const { days } = checked(z.strictObject({ days: daysSchema }), Object.fromEntries(query));
  return showRetention(app, days, caller.name, Date.now());
});
