import { bucketAt } from "@/lib/queries/findings/timeline";
import { entriesOf } from "@/lib/records/dimensions";
import { count, percent } from "@/lib/text/figures";
import { MINUTE } from "@/lib/time/units";
import { courseOf, ruleOf, sumIn } from "../course";
import { type Draft, timingOf } from "../draft";
import type { RejectedRecords } from "../evaluation/rejected-records";
import { seriesEvidence } from "../evidence";
import { type Survey, scenes, scenesAt } from "../survey";

async function rejectedFrom(survey: Survey, { service, minutes: all, reason }: RejectedRecords): Promise<Draft[]> {
  const { timeline, thresholds } = survey;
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
  const course = courseOf(counts, ruleOf(thresholds, thresholds.blind_share), timeline.first);
  if (!course) return [];
  const [rejected, sent] = [sumIn(course.spells, counts.bad), sumIn(course.spells, counts.total)];
  // A rejected record has no time of its own, so only the rest can tell a running service from an import.
  const running = scenesAt(await survey.read(scenes), { service }).some(({ pulse }) => pulse.live.some(Boolean));
  const latest = reason ? ` The latest: ${reason}.` : "";
  return [
    {
      ...timingOf(timeline, course, seen),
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
        spells: course.spells,
      }),
      toll: { turns: rejected, users: 0, dollars: 0, unpriced: rejected },
    },
  ];
}

/** Many of a service's records are refused. They are known only by service and time of arrival. */
export async function rejections(survey: Survey): Promise<Draft[]> {
  const { filters } = survey.timeline;
  if (entriesOf(filters).some(([name]) => name !== "service")) return [];
  const selected = survey.rejected.filter(({ service }) => filters.service?.includes(service) ?? true);
  return (await Promise.all(selected.map((records) => rejectedFrom(survey, records)))).flat();
}
