import { type Candidate, type ChainTurn, chainTurns } from "@/lib/queries/findings/chain-turns";
import type { Peers } from "@/lib/queries/findings/session-signs";
import { count, counted, decimal, dollars } from "@/lib/text/figures";
import { MINUTE } from "@/lib/time/units";
import { type Detection, nameOf } from "../detection";
import { barsEvidence } from "../evidence";
import { type Activity, activities, type Facts } from "../facts";
import { countListed, lastOf, type Run, runsIn, shortlist, spanOfRun } from "../occurrences";
import { groupsOf, sumOf } from "../rates";
import { peersByPlace, sessionsShowing } from "../readings";
import type { Thresholds } from "../thresholds";

/** With fewer sessions there are no peers, and only a run this many times the fewest calls counts. */
const PEERS = { least: 5, without: 4 };

const callsIn = (run: Run): number => run.filter((turn) => turn.outcome === "tool_call").length;

/** Whether a turn leaves the user still waiting. One with no known outcome may well have been the reply. */
const isUnfinished = ({ outcome }: ChainTurn): boolean =>
  !["complete", "unknown", "suspect", "filtered", "aborted"].includes(outcome);

function limitsFor(peers: Peers, { runaway_calls, runaway_factor }: Thresholds): { calls: number; size: number } {
  if (peers.sessions < PEERS.least) return { calls: PEERS.without * runaway_calls, size: Number.POSITIVE_INFINITY };
  return {
    calls: Math.max(runaway_calls, runaway_factor * peers.usual_calls),
    size: runaway_factor * (peers.usual_tokens || peers.usual_usd),
  };
}

function runaway(facts: Facts, all: readonly Activity[], peers: Peers, session: readonly ChainTurn[]): Detection[] {
  const { thresholds } = facts;
  const limits = limitsFor(peers, thresholds);
  const costOf = (run: Run): number => sumOf(run, (turn) => turn.dollars ?? 0);
  // Among peers on one model, tokens stand in for cost.
  const sizeOf = (run: Run): number => (peers.usual_tokens ? sumOf(run, (turn) => turn.tokens) : costOf(run));
  const isCostly = (run: Run): boolean => sizeOf(run) >= limits.size && costOf(run) >= thresholds.runaway_usd;
  // A side call that completes on another route or model is not the final reply.
  const [main = []] = groupsOf(session, (turn) => turn.place).sort((a, b) => b.length - a.length);
  const run = runsIn(main, 2, (turn, before) => isUnfinished(turn) && isUnfinished(before)).findLast(
    (run) => callsIn(run) >= limits.calls || isCostly(run),
  );
  const activity = all.find(({ key }) => key === run?.[0].place);
  if (!run || !activity || lastOf(run).ts < facts.timeline.range.from) return [];

  const last = lastOf(run).ts;
  const replied = session.find((turn) => turn.ts >= last && !isUnfinished(turn))?.ts;
  const outlived = activity.series.last_ts.find((time) => time >= last + thresholds.healthy_minutes * MINUTE);
  const [calls, cost] = [callsIn(run), costOf(run)];
  const atLeast = run.some((turn) => turn.partial || turn.dollars === null) ? "at least " : "";
  const byCalls = calls >= limits.calls;
  const usual = byCalls
    ? `three in four sessions make at most ${count(peers.usual_calls)}`
    : `that is ${decimal(Math.round(sizeOf(run) / (limits.size / thresholds.runaway_factor)))} times a large session`;
  return [
    {
      kind: "runaway_session",
      where: { ...activity.place, session: run[0].session },
      outcomes: [...new Set(run.map((turn) => turn.outcome))],
      severity: replied ? "info" : cost >= thresholds.runaway_usd ? "critical" : "warning",
      title: `A session on ${nameOf(activity.place)} made ${byCalls ? counted(calls, "tool call") : counted(run.length, "call")}${cost > 0 ? ` for ${atLeast}${dollars(cost)}` : ""} ${replied ? "before it replied" : "with no final reply"}${peers.sessions < PEERS.least ? "" : `; ${usual}`}.`,
      advice:
        "Stop the session if it is still running, and see on its page what it repeats. Then limit the steps and the spend of one user action.",
      evidence: barsEvidence(
        byCalls ? "Tool calls" : "Size of the session",
        byCalls ? "turns" : peers.usual_tokens ? "tokens" : "dollars",
        [
          ["This session", byCalls ? calls : sizeOf(run), true],
          [
            "Upper quartile of its peers",
            peers.sessions < PEERS.least ? null : byCalls ? peers.usual_calls : limits.size / thresholds.runaway_factor,
          ],
        ],
      ),
      turnCount: countListed(run),
      sessions: [run[0].session],
      spans: [spanOfRun(run)],
      firstSeen: run[0].ts,
      lastSeen: last,
      began: run[0].ts,
      reopened: false,
      resolvedAt: replied ?? outlived ?? null,
    },
  ];
}

/** One session goes on far beyond its peers without answering. */
export async function runawaySession(facts: Facts): Promise<Detection[]> {
  const [peers, all, busy, costly] = await Promise.all([
    facts.read(peersByPlace),
    facts.read(activities),
    sessionsShowing(facts, "busy"),
    sessionsShowing(facts, "costly"),
  ]);
  const beyond = (candidates: readonly Candidate[], limit: "calls" | "size"): (Candidate & { peers: Peers })[] =>
    candidates.flatMap((candidate) => {
      const ofPlace = peers.get(candidate.place);
      return ofPlace && candidate.score >= limitsFor(ofPlace, facts.thresholds)[limit]
        ? { ...candidate, peers: ofPlace }
        : [];
    });
  const distinct = groupsOf([...beyond(busy, "calls"), ...beyond(costly, "size")], (candidate) => candidate.chain).map(
    ([candidate]) => candidate,
  );
  const { candidates } = shortlist(distinct);
  const sessions = await chainTurns(facts.data, facts.timeline, candidates);
  return candidates.flatMap((candidate, index) => runaway(facts, all, candidate.peers, sessions[index] ?? []));
}
