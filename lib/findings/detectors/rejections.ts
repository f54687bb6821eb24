import { bucketAt, spanOfBuckets } from "@/lib/queries/findings/timeline";
import { entriesOf } from "@/lib/records/dimensions";
import { count, percent } from "@/lib/text/figures";
import { DAY, MINUTE } from "@/lib/time/units";
import { type Detection, timingOf } from "../detection";
import type { RejectedRecords } from "../evaluation/rejected-records";
import { seriesEvidence } from "../evidence";
import { activities, activitiesAt, type Facts } from "../facts";
import { covers, ruleOf, sumIn, traceHistory } from "../history";
import { sum } from "../rates";
import { thresholdsFor } from "../thresholds";

async function rejectedFrom(facts: Facts, { service, minutes: all, reason }: RejectedRecords): Promise<Detection[]> {
  const { timeline } = facts;
  const minutes = all.filter(({ minute }) => minute > timeline.from - MINUTE && minute < timeline.to);
  const blank = (): number[] => timeline.starts.map(() => 0);
  const counts = { bad: blank(), total: blank(), first_ts: blank(), last_ts: blank() };
  const seen = { first_ts: blank(), last_ts: blank() };
  for (const { minute, accepted, rejected } of minutes) {
    const bucket = bucketAt(timeline, minute);
    counts.bad[bucket] = (counts.bad[bucket] ?? 0) + rejected;
    counts.total[bucket] = (counts.total[bucket] ?? 0) + accepted + rejected;
    for (const times of rejected > 0 ? [counts, seen] : [counts]) {
      times.first_ts[bucket] ||= minute;
      times.last_ts[bucket] = minute;
    }
  }
  const thresholds = thresholdsFor(facts.thresholds, service);
  const histories = traceHistory(counts, ruleOf(thresholds, thresholds.blind_share), timeline.first);
  if (histories.length === 0) return [];
  const members = activitiesAt(await facts.read(activities), { service });
  return histories.map((history) => {
    const [rejected, sent] = [sumIn(history, counts.bad), sumIn(history, counts.total)];
    const { from } = spanOfBuckets(timeline, history.first, history.last);
    // A rejected record has no time of its own, so only the rest can tell a running service from an import.
    const running = members.some(({ series }) => sum(series.live, bucketAt(timeline, from - DAY), history.last) > 0);
    const latest = reason && history === histories.at(-1) ? ` The latest: ${reason}.` : "";
    const during = minutes.filter((each) => each.rejected > 0 && covers(history, bucketAt(timeline, each.minute)));
    return {
      ...timingOf(timeline, history, seen),
      kind: "blind_spot",
      variant: "rejected",
      where: { service },
      outcomes: [],
      severity: running ? "warning" : "info",
      title: `${percent(rejected / sent)} of the records from ${service} (${count(rejected)} of ${count(sent)}) were rejected, and are in no figure.`,
      advice: `Fix the field that the Sources page names, or map it there, then send the records again.${latest}`,
      evidence: seriesEvidence(timeline, "Share of records rejected, by time of arrival", "share", {
        part: counts.bad,
        whole: counts.total,
        stretch: history,
      }),
      turnCount: { among: "events", times: during.map((each) => [each.minute, each.rejected] as const) },
    };
  });
}

/** Many of a service's records are refused. They are known only by service and time of arrival. */
export async function rejections(facts: Facts): Promise<Detection[]> {
  const { filters } = facts.timeline;
  if (entriesOf(filters).some(([name]) => name !== "service")) return [];
  const selected = facts.rejected.filter(({ service }) => filters.service?.includes(service) ?? true);
  return (await Promise.all(selected.map((records) => rejectedFrom(facts, records)))).flat();
}
