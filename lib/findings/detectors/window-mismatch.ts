import { bucketAt } from "@/lib/queries/findings/timeline";
import { isCommonFallback } from "@/lib/queries/windows/concerns";
import { count, counted } from "@/lib/text/figures";
import { type Detection, nameOf, type Timing } from "../detection";
import { barsEvidence } from "../evidence";
import { type Activity, activities, type Facts, samePlace } from "../facts";
import { sumOf } from "../rates";
import { type PlacedRow, windowRows } from "../readings";
import { timingOfWindow } from "../window-use";

function timingOfRow(facts: Facts, row: PlacedRow, activity: Activity | undefined, runtime: number): Timing {
  const { timeline } = facts;
  const [firstSeen, lastSeen] = [Date.parse(row.first_mismatch ?? ""), Date.parse(row.last_mismatch ?? "")];
  const used = activity && timingOfWindow(facts, activity, runtime);
  const opened = activity?.series.first_ts.slice(timeline.first).find(Boolean) ?? firstSeen;
  // The row sees only the range. If it mismatched from its first turn there, the week before says since when.
  const older =
    bucketAt(timeline, opened) === bucketAt(timeline, firstSeen) && used && (used.began ?? 0) < timeline.range.from;
  const reopened = used?.reopened ?? false;
  const healthy = activity?.series.first_ts.find((time) => time > lastSeen) ?? Date.parse(row.evidence.turn.ts);
  return {
    spans: [{ from: firstSeen, to: lastSeen + 1 }],
    firstSeen,
    lastSeen,
    began: older ? used.began : Math.max(firstSeen, (reopened && used?.began) || 0),
    reopened,
    resolvedAt: row.status === "resolved" ? healthy : null,
  };
}

function adviceFor(row: PlacedRow, runtime: number, declared: number): string {
  const restart = row.restart_pending ? " A config change is waiting for a restart." : "";
  if (runtime > declared) {
    return `Contexts may grow past ${count(declared)} tokens without being compacted, so overflow errors lie ahead. Make this route use the declared window.${restart}`;
  }
  const cause = isCommonFallback(runtime)
    ? `${count(runtime)} is a common fallback, so a look-up has probably failed: check the provider and model name that this route looks its window up by.`
    : "Find where this route gets its window, and make it read the declared one.";
  return `History is compacted far earlier than it need be. ${cause}${restart}`;
}

/** A route runs on another window than the one its process declared. */
export async function windowMismatch(facts: Facts): Promise<Detection[]> {
  const [rows, all] = await Promise.all([facts.read(windowRows), facts.read(activities)]);
  return rows.flatMap((row): Detection[] => {
    const { declared, evidence, place } = row;
    const runtime = evidence.mismatched_runtime;
    if (runtime === null || declared === null || !["mismatch", "resolved"].includes(row.status)) return [];
    const activity = all.find((candidate) => samePlace(candidate.place, place));
    const timing = timingOfRow(facts, row, activity, runtime);
    const harm = activity?.faults.filter(
      ({ cause, last_ts }) => ["overflow", "window"].includes(cause) && last_ts >= timing.firstSeen,
    );
    const breaking = sumOf(harm ?? [], (fault) => fault.undelivered) >= facts.thresholds.least_turns;
    const over = row.status === "resolved";
    const extent =
      row.instances > 1 ? `, on ${count(row.mismatched_instances)} of ${counted(row.instances, "instance")}` : "";
    return [
      {
        ...timing,
        kind: "window_mismatch",
        where: { ...place, provider: row.provider ?? "" },
        severity: over ? "info" : breaking ? "critical" : "warning",
        title: over
          ? `${nameOf(place)} ran on a window of ${count(runtime)} tokens for ${counted(row.mismatched_turns, "turn")}, and now matches the declared ${count(declared)}.`
          : `${nameOf(place)} declares a window of ${count(declared)} tokens but runs on ${count(runtime)}${extent}.`,
        advice: over
          ? "Nothing more is needed. Turns that arrive late from before the fix do not reopen it."
          : adviceFor(row, runtime, declared),
        evidence: barsEvidence("The window as declared, used and proven", "tokens", [
          ["Declared", declared],
          [over ? "Used until the fix" : "Used at run time", runtime, true],
          ["Peak context", row.peak_context],
          ["Largest accepted upstream", row.largest_accepted],
        ]),
        turnCount: { among: "turns", context_window: runtime },
        impact: { turns: row.mismatched_turns },
      },
    ];
  });
}
