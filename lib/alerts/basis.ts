import { hash } from "node:crypto";
import { RULES_VERSION } from "@/lib/findings/evaluation/detectors";
import { type AllThresholds, thresholdsFor } from "@/lib/findings/thresholds";
import type { OwnPrice } from "@/lib/pricing/own-price";
import type { Budget } from "@/lib/settings/budgets";
import { version } from "@/package.json";
import type { Ending, Notice } from "./notice";

/** What episodes are judged by, besides the records. */
export interface Yardsticks {
  thresholds: AllThresholds;
  budgets: readonly Budget[];
  prices: readonly OwnPrice[];
}

/** A fingerprint of each, by which an alert can tell why its episodes are gone. */
export type Basis = Record<"thresholds" | "prices" | "rules", string> & { budgets?: string };

const fingerprint = (value: unknown): string => hash("sha256", JSON.stringify(value), "base64url").slice(0, 12);

export function fingerprintBasis(
  { thresholds, budgets, prices }: Yardsticks,
  { kind, place }: Notice["opened"],
): Basis {
  return {
    ...(kind === "budget" && { budgets: fingerprint(budgets) }),
    thresholds: fingerprint((place.service ?? []).map((service) => thresholdsFor(thresholds, service))),
    prices: fingerprint(prices),
    rules: `${version} ${RULES_VERSION}`,
  };
}

/** With no basis, the alert is older than this release. */
export function nameChange(before: Basis | null, now: Basis): Ending {
  if (!before) return "rules";
  return (
    (["budgets", "thresholds", "rules", "prices"] as const).find((part) => before[part] !== now[part]) ?? "records"
  );
}
