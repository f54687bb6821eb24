import type { ChainTurn } from "@/lib/queries/findings/chain-turns";
import { FAILED_OUTCOMES, LONGEST_BACK_OFF, repeatedFailures } from "@/lib/queries/findings/repeated-failures";
import { bytes, count, counted } from "@/lib/text/figures";
import { duration } from "@/lib/text/times";
import { SECOND } from "@/lib/time/units";
import { type Detection, nameOf } from "../detection";
import { barsEvidence, callsEvidence } from "../evidence";
import type { Facts } from "../facts";
import { lastOf, type Occurrences, occurrences, placesByKey, type Run, runsIn } from "../occurrences";
import { readChains } from "../read-candidates";

/** Nobody tries again by hand this often, and no SDK by default. */
const LOOP = 10;

const hasFailed = ({ outcome }: ChainTurn): boolean => FAILED_OUTCOMES.includes(outcome);
const sizeOf = (turn: ChainTurn): number | null => turn.input ?? turn.bytes;

/** A turn sent to another model, or with more room, is a retry that changed something. */
function repeats(turn: ChainTurn, before: ChainTurn): boolean {
  const capOf = ({ cap }: ChainTurn): number => cap ?? Number.POSITIVE_INFINITY;
  const areErrors = turn.outcome === "error" && before.outcome === "error";
  const same = turn.place === before.place && sizeOf(turn) === sizeOf(before) && (sizeOf(turn) !== null || areErrors);
  return same && hasFailed(turn) && hasFailed(before) && capOf(turn) <= capOf(before);
}

function isSameAction(turn: ChainTurn, before: ChainTurn): boolean {
  return turn.request_id === before.request_id && (turn.request_id !== "" || turn.attempt > before.attempt);
}

/** Trying again is right when a provider is busy, if it works in the end. `next` is the turn after the run. */
function isBackingOff(run: Run, next: ChainTurn | undefined, now: number): boolean {
  const last = lastOf(run);
  if (last.outcome !== "error") return false;
  const isBusy = run.every(({ busy }) => busy);
  if (!next) return isBusy && run.length < LOOP && now - last.ts < LONGEST_BACK_OFF;
  const isUnchanged = sizeOf(last) !== null && sizeOf(next) === sizeOf(last);
  return (
    !hasFailed(next) &&
    (isBusy || (run.length < LOOP && (isUnchanged || (sizeOf(last) === null && isSameAction(next, last)))))
  );
}

function findLoops(turns: readonly ChainTurn[], least: number, now: number): Run[] {
  const following = new Map(turns.map((turn, index) => [turn, turns[index + 1]]));
  return (
    runsIn(turns, least, repeats)
      // With no size to go by, a few errors are the same request only if they are of one user action.
      .flatMap((run) => (sizeOf(run[0]) === null && run.length < LOOP ? runsIn(run, least, isSameAction) : [run]))
      .filter((run) => hasFailed(run[0]) && !isBackingOff(run, following.get(lastOf(run)), now))
  );
}

function advise({ outcome, busy, cap }: ChainTurn): string {
  if (busy)
    return "The provider is rate-limiting or overloaded. Back off for longer, fall over to another model, and stop sooner.";
  if (outcome === "error") {
    return "Do not repeat a request that was refused for what it holds: read the error, and shorten or compact the request first. Stop after a few tries.";
  }
  return `The same input${cap ? ` under the same cap of ${count(cap)}` : ""} breaks the same way, and each call is paid for. Change something on retry (a higher cap, less reasoning, another model), and stop after one.`;
}

function describe({ activity, runs, atLeast, detection }: Occurrences): Detection {
  const [worst] = runs;
  const last = lastOf(worst);
  const size = last.input === null ? bytes(last.bytes) : `${count(last.input)} tokens`;
  const tries = `${runs.length === 1 ? atLeast : ""}${counted(worst.length, "time")} in a row`;
  const others = runs.length > 1 ? `, the worst of ${atLeast}${counted(runs.length, "such run")}` : "";
  const isSized = sizeOf(last) !== null;
  return {
    ...detection,
    kind: "futile_retry",
    severity: "warning",
    title: isSized
      ? `${nameOf(activity.place)} sent the same request of ${size} ${tries} and it failed each time${others}.`
      : `${nameOf(activity.place)} tried ${tries} over ${duration(Math.max(SECOND, last.ts - worst[0].ts))} and it failed each time${others}.`,
    advice: advise(last),
    evidence: isSized
      ? callsEvidence("Size of each failed request", last.input === null ? "bytes" : "tokens", worst.map(sizeOf), 1)
      : barsEvidence("Failures in a row", "turns", [
          ["The longest run", worst.length, true],
          ["Threshold", activity.thresholds.futile_turns],
        ]),
  };
}

/** The same request is sent again and again, and fails each time. */
export async function futileRetry(facts: Facts): Promise<Detection[]> {
  const { data, timeline, thresholds, now } = facts;
  const [shortlist, places] = await Promise.all([
    repeatedFailures(data, timeline, thresholds, now),
    facts.read(placesByKey),
  ]);
  const { chains, unread } = await readChains(facts, shortlist);
  const runs = chains.flatMap(({ place, all }) => {
    const least = places.get(place)?.thresholds.futile_turns;
    return least ? findLoops(all, least, now).filter(([first]) => first.place === place) : [];
  });
  return (await occurrences(facts, { runs, badness: (run) => run.length, unread })).map(describe);
}
