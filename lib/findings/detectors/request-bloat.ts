import { chainTurns } from "@/lib/queries/findings/chain-turns";
import { growingActions } from "@/lib/queries/findings/growing-actions";
import type { Release } from "@/lib/queries/findings/series";
import { chooseSampling, sessionStarts } from "@/lib/queries/findings/session-peers";
import { readOpenings } from "@/lib/queries/findings/session-signs";
import { bucketAt } from "@/lib/queries/findings/timeline";
import { bytes, count, counted, decimal, percent } from "@/lib/text/figures";
import { MINUTE } from "@/lib/time/units";
import { type Detection, nameOf } from "../detection";
import { barsEvidence, callsEvidence } from "../evidence";
import type { Activity, Facts } from "../facts";
import { covers } from "../history";
import {
  findTrafficAfter,
  isHabit,
  type JudgedPlace,
  lastOf,
  measureGrowth,
  occurrences,
  placesByKey,
  type Run,
  runsIn,
} from "../occurrences";
import { sumOf } from "../rates";
import { keepAffordable, readChains } from "../read-candidates";
import { sessionsShowing } from "../readings";

/** A jump of fewer bytes than this is not worth a look, whatever its factor. */
const LEAST_JUMP = 2000;
const MOST_RELEASES_SHOWN = 6;

/** Most long sessions grow, and all that comes of it is a note, so they get this share of a rule's usual reads. */
const GROWTH_BUDGET = 0.2;

const TRIM = "Trim the system prompt, rules and tool schemas, or load tools only when they are needed.";

const meanOverhead = (release: Release): number => release.overhead / release.with_overhead;

/** A release, and those after it that all carried far more. */
interface Jump {
  lean: Release;
  heavy: [Release, ...Release[]];
}

const findEnd = ({ heavy }: Jump): number => Math.max(...heavy.map((release) => release.last_ts));

function findJumps({ releases, thresholds }: JudgedPlace): Jump[] {
  const known = releases.filter((release) => release.version && release.with_overhead >= thresholds.least_turns);
  const isHeavier = (release: Release, than: Release): boolean =>
    meanOverhead(release) >= Math.max(meanOverhead(than) * thresholds.overhead_jump, meanOverhead(than) + LEAST_JUMP);
  const jumps: Jump[] = [];
  for (const [index, release] of known.entries()) {
    const [before, jump] = [known[index - 1], jumps.at(-1)];
    const goesOn = jump && (jump.heavy.at(-1) === before || release.first_ts <= findEnd(jump));
    if (goesOn && isHeavier(release, jump.lean)) jump.heavy.push(release);
    else if (before && isHeavier(release, before)) jumps.push({ lean: before, heavy: [release] });
  }
  return jumps;
}

function overheadJumps({ timeline: { range } }: Facts, activity: JudgedPlace): Detection[] {
  return findJumps(activity).flatMap((jump, index): Detection[] => {
    const { lean, heavy } = jump;
    const [firstSeen, lastSeen] = [heavy[0].first_ts, findEnd(jump)];
    const resolvedAt = findTrafficAfter(activity, lastSeen + activity.thresholds.healthy_minutes * MINUTE);
    if ((resolvedAt ?? lastSeen) < range.from) return [];
    // A second jump on top of the first is the news.
    const jumped =
      heavy.findLast(
        (release) => meanOverhead(release) >= meanOverhead(heavy[0]) * activity.thresholds.overhead_jump,
      ) ?? heavy[0];
    const tools = [lean, jumped].map((release) => Math.round(release.tools / release.with_overhead));
    return [
      {
        kind: "request_bloat",
        variant: "overhead",
        where: activity.place,
        narrowedTo: { version: heavy.map((release) => release.version) },
        severity: "warning",
        title: `Fixed overhead on ${nameOf(activity.place)} rose from ${bytes(meanOverhead(lean))} to ${bytes(meanOverhead(jumped))} a request in version ${jumped.version}${tools[0] === tools[1] ? "" : `, as tools went from ${count(tools[0])} to ${count(tools[1])}`}.`,
        advice: `Every call carries it. See what ${jumped.version} added since ${lean.version}. ${TRIM}`,
        evidence: barsEvidence(
          "System prompt and tool schemas per request, by version",
          "bytes",
          [lean, ...heavy]
            .slice(0, MOST_RELEASES_SHOWN)
            .map((release) => [release.version, meanOverhead(release), release !== lean]),
        ),
        turnCount: { among: "turns" },
        spans: [{ from: firstSeen, to: lastSeen + 1 }],
        firstSeen,
        lastSeen,
        began: firstSeen,
        reopened: index > 0,
        resolvedAt,
      },
    ];
  });
}

const measureShare = ([first]: Run): number => (first.input ?? 0) / (first.runtime ?? 1);

async function heavyStarts(facts: Facts): Promise<Detection[]> {
  const { data, timeline, thresholds } = facts;
  const [shortlist, places] = await Promise.all([sessionsShowing(facts, "heavy_start"), facts.read(placesByKey)]);
  // A session that came from another model, or back after a long pause, did not begin here.
  const openings = await readOpenings(
    data,
    timeline,
    shortlist.candidates.map(({ chain }) => chain),
  );
  const candidates = shortlist.candidates.filter(({ chain, from }) => openings.get(chain) === from);
  const wanted = [...new Set(candidates.flatMap(({ place }) => places.get(place) ?? []))];
  const [{ chains, unread }, starts] = await Promise.all([
    readChains(facts, { ...shortlist, candidates }),
    sessionStarts(data, timeline, wanted, thresholds),
  ]);
  const startsAt = Map.groupBy(starts, ({ place }) => place);
  const among = (activity: Activity): number[] => {
    const [counts, step] = [timeline.starts.map(() => 0), chooseSampling(timeline, activity)];
    for (const row of startsAt.get(activity.key) ?? []) counts[row.bucket] = step * row.starts;
    return counts;
  };
  const runs = chains.flatMap(({ place, all }) =>
    runsIn(all.filter((turn) => turn.place === place).slice(0, 1), 1, () => false),
  );
  const found = await occurrences(facts, { runs, badness: measureShare, unread, among });
  return found.map(({ activity, runs, atLeast, detection }) => {
    const stretch = { first: bucketAt(timeline, detection.firstSeen), last: bucketAt(timeline, detection.lastSeen) };
    const during = startsAt.get(activity.key)?.filter(({ bucket }) => covers(stretch, bucket)) ?? [];
    const isCounted = !atLeast && chooseSampling(timeline, activity) === 1;
    const of = isCounted
      ? ` of ${count(
          Math.max(
            runs.length,
            sumOf(during, (row) => row.starts),
          ),
        )}`
      : "";
    const typical = runs[runs.length >> 1] ?? runs[0];
    const { least_turns } = activity.thresholds;
    // Now and then a user pastes a book. A habit is another matter.
    const isUsual =
      isHabit(
        during.map((row) => [row.heavy, row.starts]),
        least_turns,
      ) &&
      (!isCounted || runs.length >= least_turns);
    return {
      ...detection,
      kind: "request_bloat",
      variant: "first turn",
      severity: isUsual ? "warning" : "info",
      title: `${atLeast && "At least "}${runs.length > 1 ? `${count(runs.length)}${of} sessions` : "1 session"} on ${nameOf(activity.place)} took about ${percent(measureShare(typical))} of the window (${count(typical[0].input)} tokens) on the first turn.`,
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
  const { candidates, unread } = keepAffordable(facts, await sessionsShowing(facts, "growing"), GROWTH_BUDGET);
  const actions = await growingActions(data, timeline, candidates, thresholds);
  const runs = (await chainTurns(data, timeline, actions)).flatMap((turns, index) => {
    const action = actions[index];
    const calls = turns.filter(
      (turn) => turn.bytes && turn.place === action?.place && turn.request_id === action.request_id,
    );
    return runsIn(calls, 2, () => true);
  });
  return (await occurrences(facts, { runs, badness: measureGrowth, unread })).map(
    ({ activity, runs, atLeast, detection }) => {
      const [worst] = runs;
      const others = runs.length > 1 ? `, the steepest of ${atLeast}${counted(runs.length, "such action")}` : "";
      return {
        ...detection,
        kind: "request_bloat",
        variant: "growth",
        severity: "info",
        title: `Requests on ${nameOf(activity.place)} grew ${decimal(Number(measureGrowth(worst).toFixed(1)))}-fold within one user action, from ${bytes(worst[0].bytes)} to ${bytes(lastOf(worst).bytes)} in ${counted(worst.length, "call")}${others}.`,
        advice:
          "Each tool result is sent again with every later call. Limit the size of tool output, read files in smaller pieces, and drop results that have been used.",
        evidence: callsEvidence(
          "Request size, call by call",
          "bytes",
          worst.map((turn) => turn.bytes),
          1,
        ),
      };
    },
  );
}

/** Requests carry far more than the user asked. */
export async function requestBloat(facts: Facts): Promise<Detection[]> {
  const [places, ...detections] = await Promise.all([
    facts.read(placesByKey),
    heavyStarts(facts),
    growingRequests(facts),
  ]);
  return [...[...places.values()].flatMap((activity) => overheadJumps(facts, activity)), ...detections.flat()];
}
