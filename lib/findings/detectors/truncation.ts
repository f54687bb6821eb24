import { CUT_OUTCOMES } from "@/lib/records/outcome";
import { cutsOf, diagnose } from "../cut-causes";
import { type Detection, nameOf } from "../detection";
import { activities, type Facts } from "../facts";
import { recurrence } from "../recurrence";

/** Replies are cut clearly more often than the threshold, or than they used to be. */
export async function truncation(facts: Facts): Promise<Detection[]> {
  const { truncation_rate: limit, truncation_rise: rise } = facts.thresholds;
  return (await facts.read(activities)).flatMap((activity): Detection[] => {
    return recurrence(facts, activity, {
      faults: cutsOf(activity),
      limit,
      rise: { factor: rise, floor: 0.001 },
    }).flatMap((found): Detection[] => {
      const [mostly, lately] = [diagnose(found.faults, facts.thresholds), diagnose(found.latest, facts.thresholds)];
      const changed = mostly.cause !== lately.cause || (lately.cause === "cap" && mostly.cap !== lately.cap);
      const where = changed && lately.where ? `${mostly.where}, and lately${lately.where}` : mostly.where;

      return [
        {
          ...found.timing,
          kind: "truncation",
          where: activity.place,
          narrowedTo: { outcome: CUT_OUTCOMES },
          severity: found.severity,
          title: `${found.rate} of replies on ${nameOf(activity.place)} (${found.counts}) were cut off${where}.`,
          advice: found.advising(lately.advice),
          evidence: found.chart("Share of replies cut"),
          turnCount: { among: "faults" },
        },
      ];
    });
  });
}
