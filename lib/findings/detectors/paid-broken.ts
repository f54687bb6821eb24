import type { Fault } from "@/lib/queries/findings/faults";
import { BROKEN_OUTCOMES } from "@/lib/records/outcome";
import { counted } from "@/lib/text/figures";
import { type Draft, nameOf, type Where } from "../draft";
import { seriesEvidence } from "../evidence";
import { sumOf } from "../rates";
import { recurrence } from "../recurrence";
import { type Scene, type Service, type Survey, scenes, servicesOf } from "../survey";
import type { Impact } from "../types";

function paidFaults(scene: Scene): Fault[] {
  return scene.faults.filter((fault) => fault.paid > 0 && BROKEN_OUTCOMES.includes(fault.outcome));
}

function common(where: Where): Pick<Draft, "kind" | "where" | "narrowedTo" | "title" | "toll"> {
  return {
    kind: "paid_broken",
    where,
    narrowedTo: { billing: ["paid"], outcome: BROKEN_OUTCOMES },
    title: ({ users, turns }: Impact) =>
      `${users ? counted(users, "user") : "Users"} paid for ${counted(turns, "broken reply", "broken replies")} on ${nameOf(where)}.`,
    toll: { among: "faults", undelivered: true },
  };
}

/** The odd broken reply of a healthy service is still owed a refund, but is nobody's emergency. */
function strays({ timeline }: Survey, { where, members }: Service): Draft[] {
  const faults = members.flatMap(paidFaults).filter((fault) => fault.bucket >= timeline.first);
  if (faults.length === 0) return [];
  const part = timeline.starts.map(() => 0);
  for (const { bucket, paid } of faults) part[bucket] = (part[bucket] ?? 0) + paid;
  const spells = [{ first: timeline.first, last: part.length - 1 }];

  return [
    {
      ...common(where),
      outcomes: [],
      severity: "info",
      advice: "They are too few to point to a fault. The refund list has each of them.",
      evidence: seriesEvidence(timeline, "Paid replies that broke", "turns", { part, spells }),
      spans: [timeline.range],
      firstSeen: faults.reduce((time, fault) => Math.min(time, fault.first_ts), timeline.to),
      lastSeen: faults.reduce((time, fault) => Math.max(time, fault.last_ts), 0),
      began: null,
      reopened: false,
      resolvedAt: null,
    },
  ];
}

function recurring(survey: Survey, scene: Scene): Draft[] {
  const limit = survey.thresholds.paid_broken_rate;
  const found = recurrence(survey, scene, { faults: paidFaults(scene), limit, counting: "paid" });
  if (!found) return [];
  const halves = sumOf(found.faults, (fault) => (fault.outcome === "truncated" ? fault.paid : 0));
  return [
    {
      ...common(scene.site),
      ...found.timing,
      severity: "critical",
      advice: `Refund them from the refund list, and read the stop reason before charging${halves > 0 ? ": a half reply looks like a success" : ""}.`,
      evidence: found.chart("Share of turns paid for and never delivered"),
    },
  ];
}

/** Users were charged for replies that broke and that no retry made good. */
export async function paidBroken(survey: Survey): Promise<Draft[]> {
  return servicesOf(await survey.read(scenes)).flatMap((service) => {
    const drafts = service.members.flatMap((scene) => recurring(survey, scene));
    return drafts.length > 0 ? drafts : strays(survey, service);
  });
}
