import type { Candidate } from "@/lib/queries/findings/candidates";
import type { ChainTurn } from "@/lib/queries/findings/chain-turns";
import { type Peers, sessionPeers } from "@/lib/queries/findings/session-peers";
import type { SessionSize } from "@/lib/queries/findings/session-signs";
import { tidy } from "@/lib/queries/priced";
import { FINAL_OUTCOMES } from "@/lib/store/rollups/session-signs";
import { count, counted, decimal, dollars } from "@/lib/text/figures";
import { DAY, MINUTE } from "@/lib/time/units";
import { type Detection, nameOf } from "../detection";
import { barsEvidence } from "../evidence";
import type { Facts } from "../facts";
import { findTrafficAfter, type JudgedPlace, lastOf, placesByKey, type Run, runsIn, spanOfRun } from "../occurrences";
import { sumOf } from "../rates";
import { readChains } from "../read-candidates";
import { sessionsShowing } from "../readings";

/** With fewer sessions there are no peers, and only a run this many times the fewest calls counts. */
const PEERS = { least: 5, without: 4 };

/** What a session is held to. Among peers on one model, tokens stand in for cost as its `size`. */
interface Standard {
  activity: JudgedPlace;
  peers: Peers | undefined;
  calls: number;
  size: number;
}

function setStandard(activity: JudgedPlace, peers: Peers | undefined): Standard {
  const { runaway_calls, runaway_factor } = activity.thresholds;
  if (!peers || peers.sessions < PEERS.least) {
    return { activity, peers: undefined, calls: PEERS.without * runaway_calls, size: Number.POSITIVE_INFINITY };
  }
  const calls = Math.max(runaway_calls, runaway_factor * peers.usual_calls);
  return { activity, peers, calls, size: runaway_factor * (peers.usual_tokens || peers.usual_usd) };
}

const isUnfinished = ({ outcome }: ChainTurn): boolean => !FINAL_OUTCOMES.includes(outcome);
const countCalls = (run: Run): number => run.filter((turn) => turn.outcome === "tool_call").length;
const sumCost = (run: Run): number => tidy(sumOf(run, (turn) => turn.dollars ?? 0));

function measureSize(run: Run, { peers }: Standard): number {
  return peers?.usual_tokens ? sumOf(run, (turn) => turn.tokens) : sumCost(run);
}

function isRunaway(run: Run, standard: Standard): boolean {
  const isCostly =
    measureSize(run, standard) >= standard.size && sumCost(run) >= standard.activity.thresholds.runaway_usd;
  return isCostly || countCalls(run) >= standard.calls;
}

/** `isPartial` if the run may have begun before what was read of its session. */
function describe(run: Run, session: readonly ChainTurn[], standard: Standard, isPartial: boolean): Detection {
  const { activity, peers } = standard;
  const { thresholds } = activity;
  const last = lastOf(run).ts;
  const replied = session.find((turn) => turn.ts >= last && !isUnfinished(turn))?.ts;
  const [calls, cost, size] = [countCalls(run), sumCost(run), measureSize(run, standard)];
  const byCalls = calls >= standard.calls;
  const usualSize = standard.size / thresholds.runaway_factor;
  const made = `${isPartial ? "at least " : ""}${byCalls ? counted(calls, "tool call") : counted(run.length, "call")}`;
  const isFloor = isPartial || run.some((turn) => turn.partial || turn.dollars === null);
  const spent = cost > 0 ? ` for ${isFloor ? "at least " : ""}${dollars(cost)}` : "";
  const usual = byCalls
    ? `three in four sessions make at most ${count(peers?.usual_calls)}`
    : `that is ${decimal(Math.round(size / usualSize))} times a large session`;
  return {
    kind: "runaway_session",
    where: { ...activity.place, session: run[0].session },
    outcomes: [...new Set(run.map((turn) => turn.outcome))],
    severity: replied ? "info" : cost >= thresholds.runaway_usd ? "critical" : "warning",
    title: `A session on ${nameOf(activity.place)} made ${made}${spent} ${replied ? "before it replied" : "with no final reply"}${peers ? `; ${usual}` : ""}.`,
    advice:
      "Stop the session if it is still running, and see on its page what it repeats. Then limit the steps and the spend of one user action.",
    evidence: barsEvidence(
      byCalls ? "Tool calls" : "Size of the session",
      byCalls ? "turns" : peers?.usual_tokens ? "tokens" : "dollars",
      [
        ["This session", byCalls ? calls : size, true],
        ["Upper quartile of its peers", peers && (byCalls ? peers.usual_calls : usualSize)],
      ],
    ),
    turnCount: { among: "listed", turns: run },
    impact: { at_least: isPartial },
    sessions: [run[0].session],
    spans: [spanOfRun(run)],
    firstSeen: run[0].ts,
    lastSeen: last,
    began: isPartial ? null : run[0].ts,
    reopened: false,
    resolvedAt: replied ?? findTrafficAfter(activity, last + thresholds.healthy_minutes * MINUTE),
  };
}

/** One session goes on far beyond its peers without answering. */
export async function runawaySession(facts: Facts): Promise<Detection[]> {
  const [{ candidates, unread: dropped }, places] = await Promise.all([
    sessionsShowing(facts, "long"),
    facts.read(placesByKey),
  ]);
  facts.remarks.unread = dropped;
  const wanted = [...new Set(candidates.flatMap(({ place }) => places.get(place) ?? []))];
  const peers = Map.groupBy(await sessionPeers(facts.data, facts.timeline, wanted), ({ place }) => place);
  const findStandard = ({ place, to }: Candidate): Standard | undefined => {
    const activity = places.get(place);
    return (
      activity &&
      setStandard(
        activity,
        peers.get(place)?.find(({ day }) => day === Math.floor(to / DAY)),
      )
    );
  };
  const isBeyond = (candidate: Candidate<SessionSize>): boolean => {
    const [standard, [calls, tokens, reported]] = [findStandard(candidate), candidate.details];
    return standard !== undefined && (calls >= standard.calls || (tokens || reported) >= standard.size);
  };
  // Each session is a finding of its own, so those that go unread change nothing about the others.
  const { chains, unread } = await readChains(facts, { candidates: candidates.filter(isBeyond), unread: [] });
  return chains.flatMap((chain) => {
    const standard = findStandard(chain);
    if (!standard) return [];
    // A side call that completes on another route or model is not the final reply.
    const own = chain.all.filter(({ place }) => place === chain.place);
    const isCutShort = unread.length > 0 && own.length < chain.turns;
    return runsIn(own, 2, (turn, before) => isUnfinished(turn) && isUnfinished(before))
      .filter((run) => isRunaway(run, standard))
      .map((run, index) => ({
        ...describe(run, chain.all, standard, isCutShort && run[0] === own[0]),
        reopened: index > 0,
      }));
  });
}
