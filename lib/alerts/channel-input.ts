import { z } from "zod";
import { CHANNEL_TYPES, PAGERDUTY_URL } from "./channel-types";
import { readNames } from "./name-list";
import { ALERT_SEVERITIES } from "./notice";
import { newSigningSecret, SIGNING_SECRET } from "./services/webhook";

const url = z
  .url({ protocol: /^https?$/, abort: true, error: "expected an address that starts with https:// or http://" })
  .max(2000);

/** A list, or names with commas between as a form sends them. */
const names = z
  .union([z.array(z.string()), z.string().transform(readNames)], {
    error: "expected a name or a list of names",
  })
  .pipe(z.array(z.string().trim().max(256)).max(100))
  .default([]);

/** What can change once a channel exists. Its address cannot, or its secret could be sent somewhere new. */
const PREFERENCES = {
  name: z.string().trim().max(100).optional(),
  env: names,
  service: names,
  severity: z.enum(ALERT_SEVERITIES).default("warning"),
};

export const PREFERENCES_INPUT = z.strictObject(PREFERENCES);

const ALERTS_PATH = "/api/v2/alerts";

/** People know Alertmanager by its base address. */
function withAlertsPath(address: string): string {
  const whole = new URL(address);
  whole.pathname = whole.pathname.replace(/(\/api\/v[12](\/alerts)?)?\/?$/, ALERTS_PATH);
  return whole.href;
}

const routingKey = "expected the integration's routing key, of 32 characters";

export const CHANNEL_INPUT = z.discriminatedUnion(
  "type",
  [
    z.strictObject({
      type: z.literal("webhook"),
      url,
      secret: z
        .string()
        .trim()
        .max(200)
        .regex(SIGNING_SECRET, "expected whsec_ and at least 24 bytes in base64; leave it out to have one made")
        .default(newSigningSecret),
      ...PREFERENCES,
    }),
    z.strictObject({ type: z.literal("slack"), url, ...PREFERENCES }),
    z.strictObject({
      type: z.literal("pagerduty"),
      url: url.default(PAGERDUTY_URL),
      secret: z.string(routingKey).trim().length(32, routingKey),
      ...PREFERENCES,
    }),
    z.strictObject({ type: z.literal("alertmanager"), url: url.transform(withAlertsPath), ...PREFERENCES }),
    z.strictObject({
      type: z.literal("feishu"),
      url,
      secret: z.string().trim().min(1).max(200).optional(),
      ...PREFERENCES,
    }),
  ],
  { error: `expected one of ${CHANNEL_TYPES.join(", ")}` },
);

export type ChannelInput = z.output<typeof CHANNEL_INPUT>;
export type Preferences = z.output<typeof PREFERENCES_INPUT>;
