import { z } from "zod";
import { DELIVERY_STATUSES, HIGHEST_ID } from "./deliveries";

const whole = z.coerce.number("expected a whole number").int("expected a whole number").positive();

export const DELIVERY_SEARCH = z.strictObject({
  channel: z.string().optional(),
  status: z.enum(DELIVERY_STATUSES).optional(),
  cursor: whole.max(HIGHEST_ID).optional(),
  limit: whole.max(1000).default(50),
});
