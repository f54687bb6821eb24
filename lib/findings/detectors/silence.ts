import { readSeries } from "@/lib/queries/findings/series";
import { bucketAt } from "@/lib/queries/findings/timeline";
import { entriesOf } from "@/lib/records/dimensions";
import { counted } from "@/lib/text/figures";
import { duration } from "@/lib/text/times";
import { DAY, floorTo, HOUR, MINUTE, type Span } from "@/lib/time/units";
import { type Detection, filtersOf, type Where } from "../detection";
import { seriesEvidence } from "../evidence";
import { type Activity, activities, type Facts, servicesOf, trafficOf } from "../facts";
import { added, sum } from "../rates";

const QUARTER = 15 * MINUTE;

/** A gap is silence only if this many turns were due in it. */
const LEAST_MISSED = 20;

/** The latest long gap after live turns. One that is still open ends with the range. */
function lastGap(
  { timeline, thresholds, now }: Facts,
  service: readonly Activity[],
): (Span & { open: boolean }) | undefined {
  const { first_ts, last_ts } = trafficOf(service);
  const live = added(service.map(({ series }) => series.live));
  let [to, open] = [Math.min(timeline.to, now), true];
  for (let bucket = last_ts.length - 1; bucket >= 0 && to > timeline.range.from; bucket--) {
    const from = last_ts[bucket];
    if (!from) continue;
    const lately = sum(live, bucketAt(timeline, from - HOUR), bucket);
    const due = (lately * (to - from)) / HOUR;
    if (to - from >= thresholds.silent_minutes * MINUTE && due >= LEAST_MISSED) return { from, to, open };
    [to, open] = [first_ts[bucket] ?? from, false];
  }
  return undefined;
}

/** Turns an hour, if they came live and steadily up to the gap, and the same gap did not come the day before. */
async function paceBefore({ data, timeline }: Facts, where: Where, gap: Span): Promise<number | undefined> {
  const end = floorTo(gap.from, QUARTER);
  const length = Math.min(gap.to - gap.from, DAY / 2);
  const yesterday = [gap.from - 2 * DAY, gap.from - DAY, gap.from - DAY + length];
  const starts = [...yesterday, ...[4, 3, 2, 1].map((quarters) => end - quarters * QUARTER)];
  const places = await readSeries(data, {
    ...timeline,
    from: gap.from - 2 * DAY,
    to: end,
    starts,
    filters: filtersOf(where),
  });
  const [before = 0, sameHours = 0] = added(places.map(({ series }) => series.turns));
  const quarters = added(places.map(({ series }) => series.live)).slice(yesterday.length);
  const pace = sum(quarters);
  const due = (pace * length) / HOUR;
  const steady = quarters.every((turns) => turns >= pace / 16) && due >= LEAST_MISSED;
  return steady && !(before > 0 && sameHours < due / 10) ? pace : undefined;
}

/** A whole service that sent live and steadily has stopped. An import that ends, or one instance, is not that. */
export async function silence(facts: Facts): Promise<Detection[]> {
  const { timeline } = facts;
  if (entriesOf(timeline.filters).some(([name]) => name !== "env" && name !== "service")) return [];
  const detections = servicesOf(await facts.read(activities)).map(async ({ where, members }): Promise<Detection[]> => {
    const gap = lastGap(facts, members);
    const pace = gap && (await paceBefore(facts, where, gap));
    if (!gap || !pace) return [];
    const stretch = { first: bucketAt(timeline, gap.from), last: bucketAt(timeline, gap.to - 1) };
    const from = Math.max(gap.from, timeline.range.from);
    return [
      {
        kind: "blind_spot",
        variant: "silent",
        where,
        outcomes: [],
        severity: "warning",
        title: `${where.service} ${gap.open ? "has sent" : "sent"} nothing for ${duration(gap.to - gap.from)}, after a steady ${counted(pace, "turn")} an hour.`,
        advice:
          "Turnlog cannot see it, which is not the same as healthy. Check that the service is up, then its shipper and its key. Mute this if it was shut down on purpose.",
        evidence: seriesEvidence(timeline, "Turns received", "turns", { part: trafficOf(members).total, stretch }),
        turnCount: { turns: 0, users: 0, dollars: 0, unpriced: 0 },
        spans: [{ from, to: gap.to }],
        firstSeen: from,
        lastSeen: gap.to,
        began: gap.from,
        reopened: false,
        resolvedAt: gap.open ? null : gap.to,
      },
    ];
  });
  return (await Promise.all(detections)).flat();
}
