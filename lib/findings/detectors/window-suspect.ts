import { findInCatalogue } from "@/lib/pricing/catalogue";
import { isCommonFallback } from "@/lib/queries/windows/concerns";
import { mismatches } from "@/lib/records/declarations";
import { modelKey } from "@/lib/records/model-name";
import { count } from "@/lib/text/figures";
import { type Detection, nameOf } from "../detection";
import { barsEvidence } from "../evidence";
import { type Activity, activities, type Facts } from "../facts";
import { groupsOf } from "../rates";
import { type PlacedRow, windowRows } from "../readings";
import { timingOfWindow } from "../window-use";

/** A low window costs nothing until contexts reach this share of it. */
const IN_THE_WAY = 0.5;

function suspicion(facts: Facts, row: PlacedRow, activity: Activity, widest: Activity): Detection[] {
  const { first } = facts.timeline;
  const windows = activity.series.narrowest.slice(first).filter(Boolean);
  const narrow = Math.min(...windows);
  const widestOf = ({ series }: Activity): number => Math.max(...series.widest.slice(first));
  const wider = mismatches(narrow, widestOf(widest)) && widestOf(widest) > narrow ? widest : undefined;
  const listed = isCommonFallback(narrow)
    ? findInCatalogue({ provider: row.provider ?? "", model: activity.place.model })?.contextWindow
    : undefined;
  const fellBack = listed !== undefined && narrow <= listed * facts.thresholds.fallback_share;
  const timing = windows.length > 0 && (wider || fellBack) && timingOfWindow(facts, activity, narrow);
  if (!timing) return [];

  // A window that was raised once and for all is no fault.
  const current =
    windows.at(-1) === narrow ||
    (timing.resolvedAt === null && windows.lastIndexOf(narrow) > windows.findIndex((window) => window > narrow));
  const harmful = wider !== undefined || (row.peak_context ?? 0) >= IN_THE_WAY * narrow;
  const elsewhere = wider === activity ? "on other turns" : `on ${wider && nameOf(wider.place)}`;
  const runs = `${nameOf(activity.place)} runs ${activity.place.model || "its model"} on a window of ${count(narrow)} tokens`;
  return [
    {
      ...timing,
      kind: "window_suspect",
      where: activity.place,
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
      turnCount: { among: "turns", context_window: narrow },
    },
  ];
}

/** Nothing is declared, but the window in use looks like a fallback. */
export async function windowSuspect(facts: Facts): Promise<Detection[]> {
  const [rows, all] = await Promise.all([facts.read(windowRows), facts.read(activities)]);
  const undeclared = new Map(
    rows.filter((row) => row.status === "undeclared").map((row) => [JSON.stringify(row.place), row]),
  );
  const widestOf = ({ series }: Activity): number => Math.max(...series.widest.slice(facts.timeline.first));
  return groupsOf(all, ({ place }) => [place.env, place.service, modelKey(place.model)]).flatMap((kin) => {
    const widest = kin.reduce((a, b) => (widestOf(b) > widestOf(a) ? b : a));
    return kin.flatMap((activity) => {
      const row = undeclared.get(JSON.stringify(activity.place));
      return row ? suspicion(facts, row, activity, widest) : [];
    });
  });
}
