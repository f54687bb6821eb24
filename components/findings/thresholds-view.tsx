import type { ReactNode } from "react";
import { KIND_NAMES } from "@/lib/findings/kinds";
import { groupsOf } from "@/lib/findings/rates";
import { readThresholds, THRESHOLD_NAMES, THRESHOLD_RANGES, THRESHOLDS } from "@/lib/findings/thresholds";
import { valuesOf } from "@/lib/queries/values";
import { type App, datasetOf } from "@/lib/server/app";
import { DAY, NO_END } from "@/lib/time/units";
import { ServicePicker } from "./service-picker";
import { type Setting, ThresholdsForm } from "./thresholds-form";

const MOST_OFFERED = 200;
const OFFERED_FOR = 30 * DAY;

/** The general thresholds, or those of one service. */
export async function ThresholdsView({ app, service }: { app: App; service: string | undefined }): Promise<ReactNode> {
  const recent = { from: Date.now() - OFFERED_FOR, to: NO_END, filters: {} };
  const [{ general, services }, sending] = await Promise.all([
    readThresholds(app.settings),
    valuesOf(await datasetOf(app), recent, "service", "", MOST_OFFERED),
  ]);
  const tuned = new Map(Object.entries(services));
  const fields = THRESHOLD_NAMES.map((name): Setting => {
    const threshold = THRESHOLDS[name];
    const common = { ...threshold, ...THRESHOLD_RANGES[threshold.unit], name };
    if (service !== undefined) {
      return { ...common, default: general[name], value: tuned.get(service)?.[name] ?? null, exceptions: [] };
    }
    const exceptions = [...tuned].flatMap(([owner, own]) => (own[name] === undefined ? [] : owner));
    return { ...common, value: general[name], exceptions };
  });
  const groups = groupsOf(fields, ({ kind }) => [kind]).map((alike) => {
    const { kind = "all" } = alike[0];
    return { id: kind, title: kind === "all" ? "All findings" : KIND_NAMES[kind], fields: alike };
  });
  return (
    <>
      <ServicePicker chosen={service} tuned={[...tuned.keys()]} known={sending.flatMap(({ value }) => value ?? [])} />
      <ThresholdsForm key={service} service={service} groups={groups} />
    </>
  );
}
