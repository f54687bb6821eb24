import { bucketAt } from "@/lib/queries/findings/timeline";
import { entriesOf } from "@/lib/records/dimensions";
import { count, percent } from "@/lib/text/figures";
import { MINUTE } from "@/lib/time/units";
import { type Detection, timingOf } from "../detection";
import type { RejectedRecords } from "../evaluation/rejected-records";
import { seriesEvidence } from "../evidence";
import { activities, activitiesAt, type Facts } from "../facts";
import { ruleOf, sumIn, traceHistory } from "../history";

async function rejectedFrom(facts: Facts, { service, minutes: all, reason }: RejectedRecords): Promise<Detection[]> {
  const { timeline, thresholds } = facts;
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
  const history = traceHistory(counts, ruleOf(thresholds, thresholds.blind_share), timeline.first).at(-1);
  if (!history) return [];
  const [rejected, sent] = [sumIn(history, counts.bad), sumIn(history, counts.total)];
  // A rejected record has no time of its own, so only the rest can tell a running service from an import.
  const running = activitiesAt(await facts.read(activities), { service }).some(({ series }) =>
    series.live.some(Boolean),
  );
  const latest = reason ? ` The latest: ${reason}.` : "";
  return [
    {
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
      turnCount: { turns: rejected, users: 0, dollars: 0, unpriced: rejected },
    },
  ];
}

/** Many of a service's records are refused. They are known only by service and time of arrival. */
export async function rejections(facts: Facts): Promise<Detection[]> {
  const { filters } = facts.timeline;
  if (entriesOf(filters).some(([name]) => name !== "service")) return [];
  const selected = facts.rejected.filter(({ service }) => filters.service?.includes(service) ?? true);
  return (await Promise.all(selected.map((records) => rejectedFrom(facts, records)))).flat();
}
