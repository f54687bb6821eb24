import type { Problem, ProblemPlace } from "@/lib/findings/types";
import { MINUTE } from "@/lib/time/units";
import { findLivePlace, isAlarming } from "./live";
import { listStages, type Notice, type Worsening } from "./notice";
import type { Watch } from "./watch";

/** The places of one fault are found over several evaluations. Waiting this long lets one message name them all. */
export const SETTLES_IN = 2 * MINUTE;

/** It has spread much further once it has this many times the places, and this many more. */
const WIDER = { times: 3, more: 5 };

interface Told {
  notice: Notice;
  watch: Pick<Watch, "told">;
}

/** A place that names no env, or several, is in none in particular. */
const listEnvs = ({ place }: ProblemPlace): readonly string[] => (place.env?.length === 1 ? place.env : []);

export function measureReach({ places }: Problem, toldBefore: readonly string[] = []): NonNullable<Watch["told"]> {
  const reached = places.filter(isAlarming);
  return { places: reached.length, envs: [...new Set([...toldBefore, ...reached.flatMap(listEnvs)])] };
}

/** Whether someone is on it in each env that was told of and where it goes on. */
function isAcknowledged({ places }: Problem, envs: ReadonlySet<string>): boolean {
  const known = places.filter((place) => isAlarming(place) && listEnvs(place).some((env) => envs.has(env)));
  const inState = (state: ProblemPlace["state"]): string[] =>
    known.filter((place) => place.state === state).flatMap(listEnvs);
  const acknowledged = inState("acknowledged");
  return acknowledged.length > 0 && inState("open").every((env) => acknowledged.includes(env));
}

/**
 * What is worth another message, given the alerts that a problem has: several, if it grew out of several. There is one
 * such message, which a warning keeps for becoming critical. Only an acknowledgement earns another, for a new env.
 */
export function findWorsening(
  problem: Problem,
  alerts: readonly [Told, ...Told[]],
  now: number,
): { reason: Worsening; place: ProblemPlace } | undefined {
  const isCritical = alerts.some(({ notice }) => notice.severity === "critical");
  const critical = !isCritical && findLivePlace(problem, ({ severity }) => severity === "critical");
  if (critical) return { reason: "critical", place: critical };

  const envs = new Set(alerts.flatMap(({ watch }) => watch.told?.envs ?? []));
  const elsewhere = problem.places.filter(
    (place) => place.state === "open" && listEnvs(place).some((env) => !envs.has(env)),
  );
  const arrival = findLivePlace({ ...problem, places: elsewhere });
  if (arrival && isAcknowledged(problem, envs)) return { reason: "spread", place: arrival };

  const [{ notice, watch }, ...others] = alerts;
  const isSpent = others.length > 0 || listStages(notice).length > 1;
  if (!isCritical || isSpent || now < Date.parse(notice.at) + SETTLES_IN) return undefined;
  const before = watch.told?.places ?? Number.POSITIVE_INFINITY;
  const isWider = measureReach(problem).places >= Math.max(WIDER.times * before, before + WIDER.more);
  const place = arrival ?? (isWider ? findLivePlace(problem) : undefined);
  return place && { reason: "spread", place };
}
