import { z } from "zod";
import { SECOND } from "@/lib/time/units";
import type { AlertSeverity, Notice } from "../notice";
import { clipped, messageOf, namesOf, withoutTags } from "../wording";
import { type Outgoing, replyAs, type Service } from "./service";

const REFUSAL = z.object({ message: z.string(), errors: z.array(z.string()).default([]) });

function triggerOf(notice: Notice): object {
  const { event, severity, finding, at, url } = notice;
  const { status, verdict, advice, related, place } = messageOf(notice);
  const { service = "turnlog", route, env } = namesOf(finding.place);
  const payload = {
    summary: clipped(withoutTags(`${status}: ${verdict}`), 1024),
    source: service,
    severity: event === "test" ? "info" : severity,
    timestamp: at,
    component: route,
    group: env,
    class: finding.kind,
    custom_details: { advice: withoutTags(advice), where: withoutTags(place), also: related.map(withoutTags) },
  };
  const links = [{ href: url, text: "Open in Turnlog" }];
  return { event_action: "trigger", payload, links, client: "Turnlog", client_url: url };
}

const RESOLVE = { event_action: "resolve" };

export const pagerduty: Service = {
  pause: SECOND / 2,
  keepsAlerts: true,
  requests(notice, { secret }) {
    const { alertId, event, severity, opened } = notice;
    // A trigger under a key that is open only adds to that alert's log. So each severity has its own key.
    const about = (level: AlertSeverity, action: object): Outgoing => ({
      body: JSON.stringify({ routing_key: secret, dedup_key: `${alertId}-${level}`, ...action }),
    });
    const main = about(severity, event === "resolved" ? RESOLVE : triggerOf(notice));
    return severity === opened.severity ? [main] : [main, about(opened.severity, RESOLVE)];
  },
  read(reply) {
    if (reply.status === 202) return {};
    if (reply.status < 300) return { result: "failed", detail: "not PagerDuty's answer; check the URL" };
    const refusal = replyAs(REFUSAL, reply);
    return { detail: refusal && [refusal.message, ...refusal.errors].join("; ") };
  },
};
