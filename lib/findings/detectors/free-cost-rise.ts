import { decimal, dollars } from "@/lib/text/figures";
import { type Detection, nameOf } from "../detection";
import { seriesEvidence } from "../evidence";
import type { Facts } from "../facts";
import { sum } from "../rates";
import { readCauses } from "../spend/causes";
import { type DearTurns, findDearTurns, LEAST_TURNS } from "../spend/dear-turns";
import { describeRises, type ServiceRise } from "../spend/describe-rises";
import {
  type Hourly,
  hourStart,
  placeRoute,
  readSpending,
  type ServiceSpending,
  type Spending,
  toHourly,
} from "../spend/hours";
import { findServiceRises, overlap } from "../spend/rises";
import { markRelapses, PART_OF_SURPLUS, readEdges, type SpendStretch, toTiming, trimSlices } from "../spend/timing";
import { thresholdsFor } from "../thresholds";

/** A rise that has cost less than this is only a note. */
const WORTH_WAKING_USD = 1;

const FREE_COST_RISE = { kind: "free_cost_rise", narrowedTo: { billing: ["free"] } } as const;

type Graded = { isSerious: boolean };

function sumOver({ series, first, last }: SpendStretch, figure: keyof Pick<Hourly, "usd" | "firsts">): number {
  return sum(series[figure], first, last);
}

async function describeDearTurns(facts: Facts, all: readonly (DearTurns & Graded)[]): Promise<Detection[]> {
  const [{ hours }, slice] = await Promise.all([facts.read(readSpending), readEdges(facts, all)]);
  const timed = all.map((found) => {
    const surplus = sumOver(found, "usd") / sumOver(found, "firsts") - found.before;
    return {
      ...found,
      ...trimSlices(slice(found), ({ firsts }) => firsts * (found.before + PART_OF_SURPLUS * surplus)),
    };
  });
  const explain = await readCauses(facts, timed);
  return timed.map((found) => {
    const { series, before, endedBy, usd, firsts } = found;
    const during = usd / Math.max(1, firsts);
    const endedAt = endedBy === null ? null : hourStart(hours, endedBy + 1);
    return {
      ...FREE_COST_RISE,
      ...toTiming(found, endedAt !== null && endedAt <= facts.now ? endedAt : null),
      ...explain(found),
      where: series.where,
      severity: found.isSerious ? "warning" : "info",
      title: `A free turn on ${nameOf(series.where)} went from ${dollars(before)} to ${dollars(during)}, ${decimal(Number((during / before).toFixed(1)))} times as much.`,
      evidence: seriesEvidence(hours, "Cost per free turn", "dollars", {
        part: series.usd,
        whole: series.firsts,
        stretch: found,
        line: { label: "Before", value: before },
      }),
      turnCount: { among: "turns" },
      impact: { cost_usd: usd - before * firsts, cost_is: "extra" },
    };
  });
}

/** A route has one finding for both, so where they meet, the graver one speaks, or else that about each turn. */
function findInService(
  { hours }: Spending,
  service: ServiceSpending,
  factor: number,
): { dear: (DearTurns & Graded)[]; rises: ServiceRise[] } {
  const dear = service.routes
    .filter(({ cells }) => sum(cells.map((cell) => cell.free_firsts)) >= 2 * LEAST_TURNS)
    .flatMap((route) => findDearTurns(toHourly(hours, placeRoute(route), [route], "free"), factor, hours.first))
    .map((found) => {
      const extra = sumOver(found, "usd") - found.before * sumOver(found, "firsts");
      return { ...found, isSerious: extra >= WORTH_WAKING_USD };
    });
  // Traffic swings by half on its own, so a warning takes twice the rise.
  const rule = { factor, serious: { factor: 2 * factor, usd: WORTH_WAKING_USD }, turnsForNote: LEAST_TURNS };
  const meet = (a: SpendStretch, b: SpendStretch): boolean =>
    a.series.where.route === b.series.where.route && overlap(a, b);
  const rises = findServiceRises(hours, service, "free", rule)
    .filter((rise) => !dear.some((found) => meet(found, rise) && (found.isSerious || !rise.isSerious)))
    .map((rise) => ({ ...rise, service }));
  return { dear: dear.filter((found) => !rises.some((rise) => meet(found, rise))), rises };
}

/** Free turns cost more than they did, each or all together. */
export async function freeCostRise(facts: Facts): Promise<Detection[]> {
  const spending = await facts.read(readSpending);
  const found = spending.services.map((service) =>
    findInService(spending, service, thresholdsFor(facts.thresholds, service.where.service).free_cost_rise),
  );
  const described = await Promise.all([
    describeDearTurns(
      facts,
      found.flatMap(({ dear }) => dear),
    ),
    describeRises(
      facts,
      found.flatMap(({ rises }) => rises),
      ({ isSerious }) => ({
        ...FREE_COST_RISE,
        severity: isSerious ? "warning" : "info",
      }),
    ),
  ]);
  return markRelapses(described.flat(), ({ where }) => where);
}
