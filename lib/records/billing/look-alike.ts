import type { Draft } from "../fields";
import type { JsonObject } from "../types";
import { billingOf } from "../values";

export const LOOKS_LIKE_BILLING = 'looks like a billing record, but has no "type": "billing"';

const NAMES_EVENT = /^(?:type|kind|event|event_?(?:type|name)|action|status)$/i;
const MONEY_EVENT = /^[\w.-]*(?:refund|chargeback)[\w.-]*$|^charged?$/i;

function tellsOfRefund(line: JsonObject): boolean {
  for (const key in line) {
    const value = line[key];
    if (/^refund/i.test(key) ? value : typeof value === "string" && NAMES_EVENT.test(key) && MONEY_EVENT.test(value)) {
      return true;
    }
  }
  return false;
}

/** Whether a line that is no record says whose it is and something about money. `said` is what the query adds. */
export function looksLikeBilling(line: JsonObject, draft: Draft, said: Draft): boolean {
  if ((draft.request_id ?? draft.turn_id ?? draft.user ?? draft.id) === undefined) return false;
  const hasBilling = typeof draft.billing === "string" && billingOf(draft.billing) !== null;
  return hasBilling || draft.charged !== undefined || said.billing === "refunded" || tellsOfRefund(line);
}
