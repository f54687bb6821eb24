import { z } from "zod";
import { HIGHEST_LIMIT } from "@/lib/queries/parameters";
import { DIMENSIONS } from "@/lib/records/dimensions";
import { each, optionals, text } from "./operation";

export const limit = z.int().min(1).max(HIGHEST_LIMIT).describe("How many to list; 100 by default.");

/** What every read of turns takes. */
export const READ_QUERY = optionals({
  from: text.describe("Inclusive: ISO 8601, an epoch time or now-24h. By default 24 hours before to, or before now."),
  to: text.describe("Exclusive. By default the range has no end."),
  tz: text.describe("The zone of buckets, and of times that name none. UTC by default."),
  group_by: text.describe("Names of filters, with commas between; model by default."),
  interval: text.describe("Adds a series with buckets of this length, such as 15m, 1h, 1d or 1mo."),
  limit,
  ...each(
    z.array(text).describe("Repeat it for or. An empty value selects turns without one. tag.NAME works alike."),
    ...DIMENSIONS,
  ),
});

export function readQueryWith(own: Record<string, z.ZodType>): z.ZodObject {
  return READ_QUERY.extend(optionals(own).shape);
}
