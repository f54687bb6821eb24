import type { Fault } from "@/lib/queries/findings/faults";
import { BROKEN_OUTCOMES } from "@/lib/records/outcome";
import { counted } from "@/lib/text/figures";
import { type Detection, nameOf, type Where } from "../detection";
import { seriesEvidence } from "../evidence";
import { type Activity, activities, type Facts, type Service, servicesOf } from "../facts";
import { sumOf } from "../rates";
import { recurrence } from "../recurrence";
import type { Impact } from "../types";

function paidFaults(activity: Activity): Fault[] {
  return activity.faults.filter((fault) => fault.paid > 0 && BROKEN_OUTCOMES.includes(fault.outcome));
}

function common(where: Where): Pick<Detection, "kind" | "where" | "narrowedTo" | "title" | "turnCount"> {
  return {
    kind: "paid_broken",
    where,
    narrowedTo: { billing: ["paid"], outcome: BROKEN_OUTCOMES },
    title: ({ users, turns }: Impact) =>
      `${users ? counted(users, "user") : "Users"} paid for ${counted(turns, "broken reply", "broken replies")} on ${nameOf(where)}.`,
    turnCount: { among: "faults", undelivered: true },
  };
}

/** The odd broken reply of a healthy service is still owed a refund, but is nobody's emergency. */
function strays({ timeline }: Facts, { where, members }: Service): Detection[] {
  const faults = members.flatMap(paidFaults).filter((fault) => fault.bucket >= timeline.first);
  if (faults.length === 0) return [];
  const part = timeline.starts.map(() => 0);
  for (const { bucket, paid } of faults) part[bucket] = (part[bucket] ?? 0) + paid;
  const stretch = { first: timeline.first, last: part.length - 1 };

  return [
    {
      ...common(where),
      outcomes: [],
      severity: "info",
      advice: "They are too few to point to a fault. The refund list has each of them.",
      evidence: seriesEvidence(timeline, "Paid replies that broke", "turns", { part, stretch }),
      spans: [timeline.range],
      firstSeen: faults.reduce((time, fault) => Math.min(time, fault.first_ts), timeline.to),
      lastSeen: faults.reduce((time, fault) => Math.max(time, fault.last_ts), 0),
      began: null,
      reopened: false,
      resolvedAt: null,
    },
  ];
}

function recurring(facts: Facts, activity: Activity): Detection[] {
  const limit = facts.thresholds.paid_broken_rate;
  return recurrence(facts, activity, { faults: paidFaults(activity), limit, counting: "paid" }).flatMap(
    (found): Detection[] => {
      const halves = sumOf(found.faults, (fault) => (fault.outcome === "truncated" ? fault.paid : 0));
      return [
        {
          ...common(activity.place),
          ...found.timing,
          severity: "critical",
          advice: `Refund them from the refund list, and read the stop reason before charging${halves > 0 ? ": a half reply looks like a success" : ""}.`,
          evidence: found.chart("Share of turns paid for and never delivered"),
        },
      ];
    },
  );
}

/** Users were charged for replies that broke and that no retry made good. */
export async function paidBroken(facts: Facts): Promise<Detection[]> {
  return servicesOf(await facts.read(activities)).flatMap((service) => {
    const detections = service.members.flatMap((activity) => recurring(facts, activity));
    return detections.length > 0 ? detections : strays(facts, service);
  });
}
