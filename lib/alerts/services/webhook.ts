import { createHmac, randomBytes } from "node:crypto";
import { SECOND } from "@/lib/time/units";
import type { Service } from "./service";

const PREFIX = "whsec_";

export const SIGNING_SECRET = /^whsec_(?:[A-Za-z0-9+/]{4}){8,}(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/;

export function newSigningSecret(): string {
  return PREFIX + randomBytes(32).toString("base64");
}

/** As the Standard Webhooks specification has it, so that its libraries can verify us. */
function signature(secret: string, id: string, timestamp: string, body: string): string {
  const key = Buffer.from(secret.slice(PREFIX.length), "base64");
  return `v1,${createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64")}`;
}

export const webhook: Service = {
  pause: 0,
  requests(
    { alertId, event, reason = null, severity, at, problem = null, finding, related, url },
    { secret, messageId, now },
  ) {
    const state = event === "resolved" ? "resolved" : "firing";
    const body = JSON.stringify({
      state,
      event,
      reason,
      alert_id: alertId,
      severity,
      at,
      problem,
      finding,
      related,
      url,
    });
    const timestamp = String(Math.floor(now / SECOND));
    const headers = {
      "webhook-id": messageId,
      "webhook-timestamp": timestamp,
      "webhook-signature": signature(secret ?? "", messageId, timestamp, body),
    };
    return [{ body, headers }];
  },
};
