import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { iso, MINUTE } from "@/lib/time/units";
import { currentStage, listStages, type Notice, type Stage } from "../notice";
import { listDetails, messageOf, namesOf, withoutTags } from "../wording";
import { replyAs, type Service } from "./service";

/** How long an alert lasts without a reminder: long enough for Turnlog to restart. */
const LIFETIME = 10 * MINUTE;

const REFUSAL = z.union([z.string(), z.object({ message: z.string() }).transform(({ message }) => message)]);

/** The labels are an alert's identity, so they stay as they were when its stage began. */
function listLabels({ opened, alertId }: Notice, { severity, place }: Stage): object {
  return { alertname: `turnlog_${opened.kind}`, severity, ...namesOf(place), alert_id: alertId };
}

function alertOf(notice: Notice, stage: Stage, endsAt: number): object {
  const message = messageOf(notice);
  return {
    labels: listLabels(notice, stage),
    annotations: {
      summary: withoutTags(message.verdict),
      description: withoutTags([message.advice, ...listDetails(message)].join("\n")),
    },
    startsAt: notice.opened.at,
    endsAt: iso(endsAt),
    generatorURL: notice.url,
  };
}

export const alertmanager: Service = {
  pause: 0,
  keepsAlerts: true,
  requests(notice, { now }) {
    const [at, current] = [Date.parse(notice.at), currentStage(notice)];
    // Severity and place are labels, for routing. So a new stage is a new alert, and the earlier ones have to be ended.
    const earlier = listStages(notice).filter(
      (stage) => !isDeepStrictEqual(listLabels(notice, stage), listLabels(notice, current)),
    );
    const alerts =
      notice.event === "resolved"
        ? [alertOf(notice, current, at)]
        : [alertOf(notice, current, now + LIFETIME), ...earlier.map((stage) => alertOf(notice, stage, at))];
    return [{ body: JSON.stringify(alerts) }];
  },
  reminder(notices, now) {
    return { body: JSON.stringify(notices.map((notice) => alertOf(notice, currentStage(notice), now + LIFETIME))) };
  },
  read: (reply) => (reply.status < 300 ? {} : { detail: replyAs(REFUSAL, reply) }),
};
