import { chainTurns } from "@/lib/queries/findings/chain-turns";
import { growingActions } from "@/lib/queries/findings/growing-actions";
import type { Release } from "@/lib/queries/findings/series";
import { bytes, count, counted, decimal, percent } from "@/lib/text/figures";
import { MINUTE } from "@/lib/time/units";
import { type Detection, nameOf } from "../detection";
import { barsEvidence, callsEvidence } from "../evidence";
import { type Activity, activities, type Facts } from "../facts";
import { lastOf, occurrences, type Run, runsIn, shortlist } from "../occurrences";
import { peersByPlace, sessionsShowing } from "../readings";

/** A jump of fewer bytes than this is not worth a look, whatever its factor. */
const LEAST_JUMP = 2000;
const MOST_RELEASES_SHOWN = 6;

/** Most long sessions grow, and all that comes of it is a note, so few are read. */
const MOST_GROWING = 12;

const TRIM = "Trim the system prompt, rules and tool schemas, or load tools only when they are needed.";

const overheadOf = (release: Release): number => release.overhead / release.with_overhead;

function overheadJump({ timeline: { range }, thresholds }: Facts, activity: Activity): Detection[] {
  const releases = activity.releases.filter(
    (release) => release.version && release.with_overhead >= thresholds.least_turns,
  );
  const isHeavier = (release: Release, than: Release | undefined): boolean =>
    than !== undefined &&
    overheadOf(release) >= Math.max(overheadOf(than) * thresholds.overhead_jump, overheadOf(than) + LEAST_JUMP);
  const at = releases.findLastIndex((release, index) => isHeavier(release, releases[index - 1]));
  const [lean, jumped] = [releases[at - 1], releases[at]];
  if (!lean || !jumped) return [];
  const heavy = releases.slice(at).filter((release) => isHeavier(release, lean));
  const lastSeen = Math.max(...heavy.map((release) => release.last_ts));
  if (lastSeen < range.from) return [];

  const trimmed = activity.series.first_ts.find((time) => time - lastSeen >= thresholds.healthy_minutes * MINUTE);
  const tools = [lean, jumped].map((release) => Math.round(release.tools / release.with_overhead));
  const firstSeen = Math.max(jumped.first_ts, range.from);
  return [
    {
      kind: "request_bloat",
      variant: "overhead",
      where: activity.place,
      narrowedTo: { version: heavy.map((release) => release.version) },
      severity: "warning",
      title: `Fixed overhead on ${nameOf(activity.place)} rose from ${bytes(overheadOf(lean))} to ${bytes(overheadOf(jumped))} a request in version ${jumped.version}${tools[0] === tools[1] ? "" : `, as tools went from ${count(tools[0])} to ${count(tools[1])}`}.`,
      advice: `Every call carries it. See what ${jumped.version} added since ${lean.version}. ${TRIM}`,
      evidence: barsEvidence(
        "System prompt and tool schemas per request, by version",
        "bytes",
        releases
          .slice(at - 1, at - 1 + MOST_RELEASES_SHOWN)
          .map((release) => [release.version, overheadOf(release), heavy.includes(release)]),
      ),
      turnCount: { among: "turns" },
      spans: [{ from: firstSeen, to: lastSeen + 1 }],
      firstSeen,
      lastSeen,
      began: jumped.first_ts,
      reopened: false,
      resolvedAt: trimmed ?? null,
    },
  ];
}

async function heavyStarts(facts: Facts): Promise<Detection[]> {
  const { candidates, unread } = shortlist(await sessionsShowing(facts, "heavy_start"));
  const openings = candidates.map((candidate) => ({ ...candidate, to: candidate.from + 1 }));
  const places = await facts.read(peersByPlace);
  const shareOf = ([first]: Run): number => (first.input ?? 0) / (first.runtime ?? 1);
  const runs = (await chainTurns(facts.data, facts.timeline, openings)).flatMap((turns) =>
    runsIn(turns.slice(0, 1), 1, () => false),
  );
  const found = occurrences(facts, await facts.read(activities), {
    runs,
    badness: shareOf,
    unread,
  });
  return found.map(({ activity, runs, detection }) => {
    const { starts = runs.length, heavy_starts = runs.length } = places.get(activity.key) ?? {};
    const typical = runs[runs.length >> 1] ?? runs[0];
    // Now and then a user pastes a book, or comes back to an old session. A habit is another matter.
    const habit = heavy_starts >= facts.thresholds.least_turns && heavy_starts >= starts / 2;
    return {
      ...detection,
      kind: "request_bloat",
      variant: "first turn",
      severity: habit ? "warning" : "info",
      title: `${count(heavy_starts)} of ${counted(starts, "session")} on ${nameOf(activity.place)} took about ${percent(shareOf(typical))} of the window (${count(typical[0].input)} tokens) on the first turn.`,
      advice: `That much is gone before the work begins, so compaction comes early and every call pays for it. ${TRIM}`,
      evidence: barsEvidence("A typical first turn against the window", "tokens", [
        ["Window", typical[0].runtime],
        ["First turn", typical[0].input, true],
      ]),
    };
  });
}

async function growingRequests(facts: Facts): Promise<Detection[]> {
  const { data, timeline, thresholds } = facts;
  const { candidates, unread } = shortlist(await sessionsShowing(facts, "growing"), MOST_GROWING);
  const actions = await growingActions(data, timeline, candidates, thresholds.action_growth);
  const runs = (await chainTurns(data, timeline, actions)).flatMap((turns, index) => {
    const calls = turns.filter((turn) => turn.bytes && turn.request_id === actions[index]?.request_id);
    return runsIn(calls, 2, () => true);
  });
  const growthOf = (run: Run): number => (lastOf(run).bytes ?? 0) / (run[0].bytes ?? 1);
  const found = {
    runs: runs.filter((run) => growthOf(run) >= thresholds.action_growth),
    badness: growthOf,
    unread,
  };
  return occurrences(facts, await facts.read(activities), found).map(({ activity, runs, atLeast, detection }) => {
    const [worst] = runs;
    const others = runs.length > 1 ? `, the steepest of ${atLeast}${counted(runs.length, "such action")}` : "";
    return {
      ...detection,
      kind: "request_bloat",
      variant: "growth",
      severity: "info",
      title: `Requests on ${nameOf(activity.place)} grew ${decimal(Number(growthOf(worst).toFixed(1)))}-fold within one user action, from ${bytes(worst[0].bytes)} to ${bytes(lastOf(worst).bytes)} in ${counted(worst.length, "call")}${others}.`,
      advice:
        "Each tool result is sent again with every later call. Limit the size of tool output, read files in smaller pieces, and drop results that have been used.",
      evidence: callsEvidence(
        "Request size, call by call",
        "bytes",
        worst.map((turn) => turn.bytes),
        1,
      ),
    };
  });
}

/** Requests carry far more than the user asked. */
export async function requestBloat(facts: Facts): Promise<Detection[]> {
  const [all, ...detections] = await Promise.all([facts.read(activities), heavyStarts(facts), growingRequests(facts)]);
  return [...all.flatMap((activity) => overheadJump(facts, activity)), ...detections.flat()];
}
