import { MINUTE } from "@/lib/time/units";
import { post, turnsOf } from "../ingest/posting";

export const T0 = Date.UTC(2026, 2, 1, 12);

export const turn = (id: string, more = {}) => ({
  ...{ id, ts: T0, model: "gpt-4o", stop_reason: "length", input_tokens: 2000, output_tokens: 500 },
  ...more,
});
export const paid = (id: string, more = {}) => turn(id, { request_id: id, billing: "paid", charged: 10, ...more });
export const record = (more = {}) => ({ type: "billing", ts: T0 + 10 * MINUTE, ...more });
export const refund = (request_id: string, more = {}) => record({ request_id, billing: "refunded", ...more });
export const plan = (user: string, billing: string, ts: number, more = {}) => record({ user, billing, ts, ...more });

/** Each turn's id, with what it shows in `field`. */
export async function shownBy(app, service: string, field = "billing") {
  await app.store.billing.applyPlans();
  return Object.fromEntries((await turnsOf(app, service)).map((each) => [each.id, each[field]]));
}

/** Posts the bodies one after the other, with a read after each. */
export async function send(app, service: string, ...bodies) {
  for (const body of bodies) {
    const { errors } = await post(app, body, `service=${service}`);
    if (errors.length > 0) throw new Error(JSON.stringify(errors));
    await app.store.snapshot();
  }
}
