import { z } from "zod";
import { iso, MINUTE } from "@/lib/time/units";
import type { AlertSeverity, Notice } from "../notice";
import { messageOf, namesOf, withoutTags } from "../wording";
import { replyAs, type Service } from "./service";

/** How long an alert lasts without a reminder: long enough for Turnlog to restart. */
const LIFETIME = 10 * MINUTE;

const REFUSAL = z.union([z.string(), z.object({ message: z.string() }).transform(({ message }) => message)]);

/** The labels are the alert's identity, so they are those it opened with. */
function alertOf(notice: Notice, severity: AlertSeverity, endsAt: number): object {
  const { opened, alertId, url } = notice;
  const { verdict, advice, related } = messageOf(notice);
  return {
    labels: { alertname: `turnlog_${opened.kind}`, severity, ...namesOf(opened.place), alert_id: alertId },
    annotations: {
      summary: withoutTags(verdict),
      description: withoutTags([advice, ...related.map((title) => `Also: ${title}`)].join("\n")),
    },
    startsAt: opened.at,
    endsAt: iso(endsAt),
    generatorURL: url,
  };
}

export const alertmanager: Service = {
  pause: 0,
  keepsAlerts: true,
  requests(notice, { now }) {
    const { event, severity, opened } = notice;
    const at = Date.parse(notice.at);
    const alert = alertOf(notice, severity, event === "resolved" ? at : now + LIFETIME);
    // Severity is a label, for routing. So the critical alert is a new one, and the warning has to be ended.
    return [{ body: JSON.stringify(event === "worsened" ? [alert, alertOf(notice, opened.severity, at)] : [alert]) }];
  },
  reminder(notices, now) {
    return { body: JSON.stringify(notices.map((notice) => alertOf(notice, notice.severity, now + LIFETIME))) };
  },
  read: (reply) => (reply.status < 300 ? {} : { detail: replyAs(REFUSAL, reply) }),
};
