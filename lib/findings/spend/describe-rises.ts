import { dollars } from "@/lib/text/figures";
import { duration } from "@/lib/text/times";
import { HOUR } from "@/lib/time/units";
import { type Detection, nameOf } from "../detection";
import { seriesEvidence } from "../evidence";
import type { Facts } from "../facts";
import { sumOf } from "../rates";
import { readCauses } from "./causes";
import { readSpending, type ServiceSpending } from "./hours";
import type { Rise } from "./rises";
import { findCalmHour, PART_OF_SURPLUS, readEdges, type Slice, toTiming, trimSlices } from "./timing";

export interface ServiceRise extends Rise {
  service: ServiceSpending;
}

const WORDS = {
  all: { subject: "Turns", caption: "Spend" },
  free: { subject: "Free turns", caption: "Free spend" },
};

/** What a slice would usually cost, and what it costs at the rise's own pace. Outside it, the nearest hour stands in. */
function priceSlice({ series, first, last, usual }: Rise, slice: Slice): { typical: number; risen: number } {
  const hour = Math.min(last, Math.max(first, slice.hour));
  const share = (slice.to - slice.from) / HOUR;
  return { typical: share * (usual[hour - first]?.typical ?? 0), risen: share * (series.usd[hour] ?? 0) };
}

/** Times each rise to the minute, splits it by cause and words it. `classify` gives the rest. */
export async function describeRises(
  facts: Facts,
  rises: readonly ServiceRise[],
  classify: (rise: Rise) => Pick<Detection, "kind" | "severity" | "narrowedTo">,
): Promise<Detection[]> {
  const [{ hours }, slice] = await Promise.all([facts.read(readSpending), readEdges(facts, rises)]);
  const timed = rises.map((rise) => {
    const found = trimSlices(slice(rise), (each) => {
      const { typical, risen } = priceSlice(rise, each);
      return typical + PART_OF_SURPLUS * Math.max(0, risen - typical);
    });
    return { ...rise, ...found, usualUsd: sumOf(found.slices, (each) => priceSlice(rise, each).typical) };
  });
  const explain = await readCauses(facts, timed);
  return timed.map((rise) => {
    const { series, service, span, usd, usualUsd } = rise;
    const { subject, caption } = WORDS[series.billed];
    return {
      ...toTiming(rise, findCalmHour(hours, service.routes, rise.last, facts.now)),
      ...classify(rise),
      ...explain(rise),
      where: series.where,
      title: `${subject} on ${nameOf(series.where)} cost ${dollars(usd)} in ${duration(span.to - span.from)}, against a usual ${dollars(usualUsd)} at that time of day.`,
      evidence: seriesEvidence(hours, caption, "dollars", { part: series.usd, stretch: rise }),
      turnCount: { among: "turns" },
      impact: { cost_usd: usd - usualUsd, cost_is: "extra" },
    };
  });
}
