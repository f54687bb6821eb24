import { findGaps, type Gap, readTurnCounts } from "@/lib/queries/findings/gaps";
import { bucketAt } from "@/lib/queries/findings/timeline";
import { entriesOf } from "@/lib/records/dimensions";
import { counted } from "@/lib/text/figures";
import { duration } from "@/lib/text/times";
import { DAY, floorTo, HOUR, MINUTE, type Span } from "@/lib/time/units";
import type { Detection } from "../detection";
import { seriesEvidence } from "../evidence";
import { type Activity, activities, activitiesAt, byService, type Facts, trafficOf } from "../facts";

/** A gap is silence only if this many turns were due in it. */
const LEAST_MISSED = 20;

/** A service that was as quiet a day or a week earlier keeps hours. */
const HABITS = [DAY, 7 * DAY];

/** The start of a gap, moved back in time, and the day that led up to that. */
function lookBack({ from, to }: Gap, shift: number): { sameHours: Span; dayBefore: Span } {
  const start = floorTo(from - shift, MINUTE) + MINUTE;
  return {
    sameHours: { from: start, to: start + floorTo(Math.min(to - from, DAY / 2), MINUTE) },
    dayBefore: { from: start - DAY, to: start },
  };
}

function isHabit(gap: Gap, countTurns: (gap: Gap, span: Span) => number): boolean {
  return HABITS.some((shift) => {
    const { sameHours, dayBefore } = lookBack(gap, shift);
    // The service may have been much smaller then.
    const pace = Math.min(gap.pace, countTurns(gap, dayBefore) / 5);
    return countTurns(gap, sameHours) < (pace * (sameHours.to - sameHours.from)) / HOUR / 10;
  });
}

function describe({ timeline }: Facts, gap: Gap, members: readonly Activity[], reopened: boolean): Detection {
  const { env, service, from, to, open, pace } = gap;
  const stretch = { first: bucketAt(timeline, from), last: bucketAt(timeline, to - 1) };
  return {
    kind: "blind_spot",
    variant: "silent",
    where: { env, service },
    outcomes: [],
    severity: "warning",
    title: `${service} ${open ? "has sent" : "sent"} nothing for ${duration(to - from)}, after a steady ${counted(pace, "turn")} an hour.`,
    advice:
      "Turnlog cannot see it, which is not the same as healthy. Check that the service is up, then its shipper and its key. Mute this if it was shut down on purpose.",
    evidence: seriesEvidence(timeline, "Turns received", "turns", { part: trafficOf(members).total, stretch }),
    turnCount: { among: "events", times: [] },
    spans: [{ from, to }],
    firstSeen: from,
    lastSeen: to,
    began: from,
    reopened,
    resolvedAt: open ? null : to,
  };
}

/** A whole service that sent live and steadily has stopped. An import that ends, or one instance, is not that. */
export async function silence(facts: Facts): Promise<Detection[]> {
  const { data, timeline, thresholds, now } = facts;
  const { range, filters } = timeline;
  if (entriesOf(filters).some(([name]) => name !== "env" && name !== "service")) return [];
  // A clock that is ahead dates the last turns of the range after it.
  const read = { from: range.from - 2 * HOUR, to: range.to + DAY, filters };
  const gaps = (await findGaps(data, read, Math.min(range.to, now), thresholds)).filter(
    ({ from, to, pace }) => to > range.from && (pace * (to - from)) / HOUR >= LEAST_MISSED,
  );
  if (gaps.length === 0) return [];

  const earlier = gaps.flatMap((gap) => HABITS.flatMap((shift) => Object.values(lookBack(gap, shift))));
  const countTurns = await readTurnCounts(data, [...new Set(gaps.map(({ service }) => service))], earlier);
  const silences = gaps.filter((gap) => !isHabit(gap, countTurns));
  if (silences.length === 0) return [];
  const inService = byService(await facts.read(activities));
  return silences.map((gap, index) => {
    const before = silences[index - 1];
    const members = activitiesAt(inService(gap.service), { env: gap.env });
    return describe(facts, gap, members, before?.service === gap.service && before.env === gap.env);
  });
}
