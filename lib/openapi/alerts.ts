import { z } from "zod";
import { CHANNEL_INPUT, PREFERENCES_INPUT } from "@/lib/alerts/channel-input";
import { CHANNEL_TYPES } from "@/lib/alerts/channel-types";
import type { ChannelListing } from "@/lib/alerts/channels";
import { DELIVERY_STATUSES, type DeliveryListing } from "@/lib/alerts/deliveries";
import { DELIVERY_SEARCH } from "@/lib/alerts/delivery-search";
import { ALERT_SEVERITIES, DAMAGE_KIND, ENDINGS, TEST_KIND, WORSENINGS } from "@/lib/alerts/notice";
import { SCRAPE_PARAMETERS } from "@/lib/metrics/scrape";
import { finding } from "./findings";
import { each, flag, idOnly, type Operations, text, time, whole } from "./operation";

const named = z.object({ ...each(text, "id", "name"), type: z.enum(CHANNEL_TYPES) });
const severity = z.enum(ALERT_SEVERITIES);
const channel = named.extend({
  host: text,
  ...each(z.array(text), "env", "service"),
  severity,
  created_at: time,
}) satisfies z.ZodType<ChannelListing>;

const delivery = z.object({
  ...each(whole, "id", "attempts"),
  ...each(text, "alert_id", "title", "url"),
  channel: named,
  event: z.enum(["firing", "worsened", "resolved", "test"]),
  reason: z.enum([...WORSENINGS, ...ENDINGS]).nullable(),
  severity,
  finding: finding
    .pick({
      id: true,
      severity: true,
      scope: true,
      place: true,
      title: true,
      advice: true,
      turns: true,
      first_seen: true,
      last_seen: true,
    })
    .extend({ kind: finding.shape.kind.or(z.enum([TEST_KIND, DAMAGE_KIND])), impact: finding.shape.impact.optional() }),
  status: z.enum(DELIVERY_STATUSES),
  result: text.nullable(),
  created_at: time,
  ...each(time.nullable(), "next_attempt_at", "delivered_at"),
}) satisfies z.ZodType<DeliveryListing>;

const health = channel.extend({
  ...each(whole, "open_alerts", "missed_alerts", "pending", "stuck"),
  last: delivery.nullable(),
  failing: flag,
  fault: text.nullable(),
});

export const ALERT_OPERATIONS: Operations = {
  "GET /api/v1/channels": {
    summary: "List the alert channels",
    needs: "read",
    answer: z.object({ channels: z.array(health) }),
  },
  "POST /api/v1/channels": {
    summary: "Add an alert channel",
    needs: "admin",
    body: CHANNEL_INPUT,
    answer: channel.extend({ secret: text.optional() }),
  },
  "PUT /api/v1/channels/{id}": {
    summary: "Change a channel's name and filter",
    needs: "admin",
    body: PREFERENCES_INPUT,
    answer: channel,
  },
  "DELETE /api/v1/channels/{id}": { summary: "Remove a channel", needs: "admin", answer: idOnly },
  "POST /api/v1/channels/{id}/test": { summary: "Send a test alert", needs: "admin", answer: delivery },
  "GET /api/v1/deliveries": {
    summary: "List deliveries, newest first",
    needs: "read",
    query: DELIVERY_SEARCH,
    answer: z.object({ deliveries: z.array(delivery), next: whole.nullable() }),
  },
  "POST /api/v1/deliveries/{id}/retry": { summary: "Try a failed delivery again", needs: "admin", answer: delivery },
  "GET /metrics": {
    summary: "The audits and Turnlog's health, for Prometheus",
    needs: "read",
    query: SCRAPE_PARAMETERS,
    answer: { "text/plain": text },
  },
};
