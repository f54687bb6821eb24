import type { Fault } from "@/lib/queries/findings/faults";
import { BROKEN_OUTCOMES } from "@/lib/records/outcome";
import { type Detection, nameOf, type Where } from "../detection";
import { seriesEvidence } from "../evidence";
import { type Activity, activities, type Facts, type Service, servicesOf } from "../facts";
import { findRateEpisodes, listTaken, type RateEpisode } from "../rate-faults";
import { groupsOf } from "../rates";

function paidFaults(activity: Activity): Fault[] {
  return activity.faults.filter((fault) => fault.paid > 0);
}

function common(
  where: Where,
  faults: readonly Fault[],
  other = "",
): Pick<Detection, "kind" | "where" | "narrowedTo" | "title"> {
  const hasFailed = faults.some(({ outcome }) => outcome === "error");
  const hasBroken = faults.some(({ outcome }) => outcome !== "error");
  const kind = hasBroken ? (hasFailed ? "broken or failed" : "broken") : "failed";
  const [one, many] = hasFailed ? ["call", "calls"] : ["reply", "replies"];
  return {
    kind: "paid_broken",
    where,
    narrowedTo: { outcome: [...(hasBroken ? BROKEN_OUTCOMES : []), ...(hasFailed ? ["error"] : [])] },
    title: [
      { figure: "users", one: "user", unknown: "Users" },
      " paid for ",
      { figure: "turns", one: `${other}${kind} ${one}`, many: `${other}${kind} ${many}` },
      ` on ${nameOf(where)}.`,
    ],
  };
}

/** The odd broken reply outside any episode is still owed a refund, but is nobody's emergency. */
function strays({ timeline }: Facts, { where, members }: Service, episodes: readonly RateEpisode[]): Detection[] {
  const taken = new Set(episodes.flatMap((episode) => episode.faults));
  const faults = members.flatMap(paidFaults).filter((fault) => fault.bucket >= timeline.first && !taken.has(fault));
  if (faults.length === 0) return [];
  const part = timeline.starts.map(() => 0);
  for (const { bucket, paid } of faults) part[bucket] = (part[bucket] ?? 0) + paid;
  const stretch = { first: part.findIndex(Boolean), last: part.findLastIndex(Boolean) };
  const except = listTaken(episodes, timeline);

  return [
    {
      ...common(where, faults, except.length > 0 ? "other " : ""),
      outcomes: [],
      severity: "info",
      advice: "They are too few to point to a fault. The refund list has each of them.",
      evidence: seriesEvidence(timeline, "Paid for and never delivered", "turns", { part, stretch }),
      turnCount: { among: "faults", owed: true, except },
      spans: [timeline.range],
      firstSeen: faults.reduce((time, fault) => Math.min(time, fault.first_ts), timeline.to),
      lastSeen: faults.reduce((time, fault) => Math.max(time, fault.last_ts), 0),
      began: null,
      reopened: false,
      resolvedAt: null,
    },
  ];
}

function describe(found: RateEpisode): Detection {
  const hasHalves = found.faults.some((fault) => fault.outcome === "truncated");
  return {
    ...common(found.where, found.faults),
    ...found.timing,
    // The note on strays is about the whole service too, and has the plain id.
    ...(found.where.route === undefined && { variant: "spread" }),
    severity: "critical",
    advice: `Refund them from the refund list, and read the stop reason before charging${hasHalves ? ": a half reply looks like a success" : ""}.`,
    evidence: found.chart("Share of turns paid for and never delivered"),
    turnCount: { ...found.turnCount, causes: undefined, owed: true },
  };
}

/** Users were charged for replies that broke or calls that failed, and that no retry made good. */
export async function paidBroken(facts: Facts): Promise<Detection[]> {
  const episodes = await findRateEpisodes(facts, {
    faults: paidFaults,
    among: "calls",
    rule: (thresholds) => ({ limit: thresholds.paid_broken_rate, counting: "paid" }),
  });
  const keyFor = ({ env, service }: Where): string => JSON.stringify([env, service]);
  const inService = new Map(
    groupsOf(episodes, ({ where }) => keyFor(where)).map((group) => [keyFor(group[0].where), group]),
  );
  const services = servicesOf(await facts.read(activities));
  const notes = services.flatMap((service) => strays(facts, service, inService.get(keyFor(service.where)) ?? []));
  return [...episodes.map(describe), ...notes];
}
