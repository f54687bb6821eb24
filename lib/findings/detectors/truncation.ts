import { CUT_OUTCOMES } from "@/lib/records/outcome";
import { cutsOf, diagnose } from "../cut-causes";
import { type Draft, nameOf } from "../draft";
import { recurrence } from "../recurrence";
import { type Survey, scenes } from "../survey";

/** Replies are cut clearly more often than the threshold, or than they used to be. */
export async function truncation(survey: Survey): Promise<Draft[]> {
  const { truncation_rate: limit, truncation_rise: rise } = survey.thresholds;
  return (await survey.read(scenes)).flatMap((scene): Draft[] => {
    const found = recurrence(survey, scene, { faults: cutsOf(scene), limit, rise });
    if (!found) return [];
    const [mostly, lately] = [diagnose(found.faults, survey.thresholds), diagnose(found.latest, survey.thresholds)];
    const changed = mostly.cause !== lately.cause || (lately.cause === "cap" && mostly.cap !== lately.cap);
    const where = changed && lately.where ? `${mostly.where}, and lately${lately.where}` : mostly.where;

    return [
      {
        ...found.timing,
        kind: "truncation",
        where: scene.site,
        narrowedTo: { outcome: CUT_OUTCOMES },
        severity: found.severity,
        title: `${found.rate} of replies on ${nameOf(scene.site)} (${found.counts}) were cut off${where}.`,
        advice: found.advising(lately.advice),
        evidence: found.chart("Share of replies cut"),
        toll: { among: "faults" },
      },
    ];
  });
}
