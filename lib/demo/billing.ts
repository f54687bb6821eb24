import type { JsonObject } from "@/lib/records/types";
import { DAY, MINUTE, type Span } from "@/lib/time/units";
import { SUPPORT_CHAT } from "./healthy/support-chat";
import type { Random } from "./random";

/** Everyone signed up for the free plan before the week began, and some have since upgraded. */
function* plansOf(random: Random, { service, user, billing }: JsonObject, week: Span): Generator<JsonObject> {
  const plan = { type: "billing", service, user };
  yield { ...plan, ts: week.from - random.between(30, 300) * DAY, billing: "free" };
  if (billing !== "free") yield { ...plan, ts: week.from - random.between(1, 29) * DAY, billing: "paid" };
}

/**
 * Takes out of the turns what only a billing system knows, and sends it as billing records. Refunds follow their
 * turns by up to two hours, and the support chat's turns leave it to plans to say who pays.
 */
export function* withBillingApart(random: Random, records: Iterable<JsonObject>, week: Span): Generator<JsonObject> {
  const users = new Set<unknown>();
  const refunds = new Map<unknown, JsonObject>();
  for (const record of records) {
    const { service, user, request_id, billing } = record;
    const isRefunded = billing === "refunded" && request_id !== undefined;
    if (isRefunded) {
      const ts = Math.min(Number(record.ts) + random.between(10, 120) * MINUTE, week.to - 1);
      refunds.set(request_id, { type: "billing", ts, service, request_id, billing });
    }
    if (service === SUPPORT_CHAT.service && user !== undefined) {
      if (!users.has(user)) yield* plansOf(random, record, week);
      users.add(user);
      yield { ...record, billing: undefined };
    } else {
      yield isRefunded ? { ...record, billing: "paid" } : record;
    }
  }
  yield* refunds.values();
}
