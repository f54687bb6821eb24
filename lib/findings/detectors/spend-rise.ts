import type { Detection } from "../detection";
import type { Facts } from "../facts";
import { describeRises } from "../spend/describe-rises";
import { readSpending } from "../spend/hours";
import { findServiceRises, sumAbove } from "../spend/rises";
import { markRelapses } from "../spend/timing";
import { type Thresholds, thresholdsFor } from "../thresholds";

/** A loss of this many times the extra cost that raises a warning is critical. */
const CRITICAL_TIMES = 10;

export function gradeLoss(usd: number, { spend_rise_usd }: Thresholds): "critical" | "warning" {
  return usd >= CRITICAL_TIMES * spend_rise_usd ? "critical" : "warning";
}

/** A route or a service spends several times what it did in the same hours of earlier days, whoever pays. */
export async function spendRise(facts: Facts): Promise<Detection[]> {
  const { hours, services } = await facts.read(readSpending);
  const rises = services.flatMap((service) => {
    const { spend_rise: factor, spend_rise_usd: usd } = thresholdsFor(facts.thresholds, service.where.service);
    const found = findServiceRises(hours, service, "all", { factor, serious: { factor, usd } });
    return found.map((rise) => ({ ...rise, service }));
  });
  const found = await describeRises(facts, rises, (rise) => {
    const thresholds = thresholdsFor(facts.thresholds, rise.series.where.service);
    return { kind: "spend_rise", severity: gradeLoss(sumAbove(rise, thresholds.spend_rise), thresholds) };
  });
  return markRelapses(found, ({ where }) => where);
}
