import { z } from "zod";
import { SECOND } from "@/lib/time/units";
import { currentStage, listStages, type Notice } from "../notice";
import { clipped, messageOf, namesOf, withoutTags } from "../wording";
import { type Outgoing, replyAs, type Service } from "./service";

const LONGEST_FIELD = 255;

const REFUSAL = z.object({ message: z.string(), errors: z.array(z.string()).default([]) });

function triggerOf(notice: Notice): object {
  const { event, severity, finding, at, url } = notice;
  const { status, verdict, advice, figures, places, related } = messageOf(notice);
  const { service = "turnlog", route, env } = namesOf(currentStage(notice).place);
  const payload = {
    summary: clipped(withoutTags(`${status}: ${verdict}`), 1024),
    source: clipped(service, LONGEST_FIELD),
    severity: event === "test" ? "info" : severity,
    timestamp: at,
    component: route && clipped(route, LONGEST_FIELD),
    group: env && clipped(env, LONGEST_FIELD),
    class: finding.kind,
    custom_details: {
      advice: withoutTags(advice),
      impact: withoutTags(figures),
      where: withoutTags(places.join("\n")),
      also: related.map(withoutTags),
    },
  };
  const links = [{ href: url, text: "Open in Turnlog" }];
  return { event_action: "trigger", payload, links, client: "Turnlog", client_url: url };
}

const RESOLVE = { event_action: "resolve" };

export const pagerduty: Service = {
  pause: SECOND / 2,
  keepsAlerts: true,
  requests(notice, { secret }) {
    // A trigger under a key that is open only adds to that alert's log. So each stage has its own key.
    const keys = listStages(notice).map(({ severity }, index, all) => {
      const isFirst = all.findIndex((stage) => stage.severity === severity) === index;
      return `${notice.alertId}-${severity}${isFirst ? "" : `-${index}`}`;
    });
    const about = (key: string | undefined, action: object): Outgoing => ({
      body: JSON.stringify({ routing_key: secret, dedup_key: key, ...action }),
    });
    const main = about(keys.pop(), notice.event === "resolved" ? RESOLVE : triggerOf(notice));
    return [main, ...keys.map((key) => about(key, RESOLVE))];
  },
  read(reply) {
    if (reply.status === 202) return {};
    if (reply.status < 300) return { result: "failed", detail: "not PagerDuty's answer; check the URL" };
    const refusal = replyAs(REFUSAL, reply);
    return { detail: refusal && [refusal.message, ...refusal.errors].join("; ") };
  },
};
