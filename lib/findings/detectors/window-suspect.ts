import { findInCatalogue } from "@/lib/pricing/catalogue";
import { isCommonFallback } from "@/lib/queries/windows/concerns";
import { mismatches } from "@/lib/records/declarations";
import { modelKey } from "@/lib/records/model-name";
import { count } from "@/lib/text/figures";
import { type Draft, nameOf } from "../draft";
import { barsEvidence } from "../evidence";
import { groupsOf } from "../rates";
import { type PlacedRow, windowRows } from "../readings";
import { byService, type Scene, type Survey, sameSite, scenes } from "../survey";
import { timingOfWindow } from "../window-use";

/** A low window costs nothing until contexts reach this share of it. */
const IN_THE_WAY = 0.5;

function suspicion(survey: Survey, row: PlacedRow, scene: Scene, kin: readonly Scene[]): Draft[] {
  const { first } = survey.timeline;
  const windows = scene.pulse.narrowest.slice(first).filter(Boolean);
  const narrow = Math.min(...windows);
  const widestOf = ({ pulse }: Scene): number => Math.max(...pulse.widest.slice(first));
  const wider = kin
    .toSorted((a, b) => widestOf(b) - widestOf(a))
    .find((other) => mismatches(narrow, widestOf(other)) && widestOf(other) > narrow);
  const listed = isCommonFallback(narrow)
    ? findInCatalogue({ provider: row.provider ?? "", model: scene.site.model })?.contextWindow
    : undefined;
  const fellBack = listed !== undefined && narrow <= listed * survey.thresholds.fallback_share;
  const timing = windows.length > 0 && (wider || fellBack) && timingOfWindow(survey, scene, narrow);
  if (!timing) return [];

  // A window that was raised once and for all is no fault.
  const current =
    windows.at(-1) === narrow ||
    (timing.resolvedAt === null && windows.lastIndexOf(narrow) > windows.findIndex((window) => window > narrow));
  const harmful = wider !== undefined || (row.peak_context ?? 0) >= IN_THE_WAY * narrow;
  const elsewhere = wider === scene ? "on other turns" : `on ${wider && nameOf(wider.site)}`;
  const runs = `${nameOf(scene.site)} runs ${scene.site.model || "its model"} on a window of ${count(narrow)} tokens`;
  return [
    {
      ...timing,
      kind: "window_suspect",
      where: scene.site,
      severity: current && harmful ? "warning" : "info",
      title: wider
        ? `${runs}, against ${count(widestOf(wider))} ${elsewhere}.`
        : `${runs}, though the catalogue gives it ${count(listed)}.`,
      advice:
        "A look-up of the window has probably failed and fallen back to a default. Check the provider and model name that it uses, and log a startup record so that Turnlog can tell for certain. Mute this if the limit is deliberate.",
      evidence: barsEvidence("The windows of this model", "tokens", [
        ["In the catalogue", listed],
        [`Used ${elsewhere}`, wider && widestOf(wider)],
        ["Used here", narrow, true],
        ["Peak context", row.peak_context],
      ]),
      toll: { among: "turns", context_window: narrow },
    },
  ];
}

/** Nothing is declared, but the window in use looks like a fallback. */
export async function windowSuspect(survey: Survey): Promise<Draft[]> {
  const [rows, all] = await Promise.all([survey.read(windowRows), survey.read(scenes)]);
  const undeclared = groupsOf(
    rows.filter((row) => row.status === "undeclared"),
    (row) => row.site,
  );
  const scenesOf = byService(all);
  return undeclared.flatMap(([row]) => {
    const { env, service, model } = row.site;
    const kin = scenesOf(service).filter(({ site }) => site.env === env && modelKey(site.model) === modelKey(model));
    const scene = kin.find(({ site }) => sameSite(site, row.site));
    return scene ? suspicion(survey, row, scene, kin) : [];
  });
}
