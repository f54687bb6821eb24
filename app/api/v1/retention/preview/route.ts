import { z } from "zod";
import { daysSchema, previewRetention } from "@/lib/data/retention";
import { checked } from "@/lib/http/body";
import { route } from "@/lib/http/route";

export const GET = route("admin", ({ app, query }) => {
  const { days } = checked(z.strictObject({ days: daysSchema }), Object.fromEntries(query));
  return previewRetention(app, days, Date.now());
});
