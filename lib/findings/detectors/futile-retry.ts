import { type ChainTurn, chainTurns } from "@/lib/queries/findings/chain-turns";
import { repeatedFailures } from "@/lib/queries/findings/repeated-failures";
import { BROKEN_OUTCOMES } from "@/lib/records/outcome";
import { bytes, count, counted } from "@/lib/text/figures";
import { type Detection, nameOf } from "../detection";
import { callsEvidence } from "../evidence";
import { activities, type Facts } from "../facts";
import { lastOf, occurrences, runsIn, shortlist } from "../occurrences";

const failed = ({ outcome }: ChainTurn): boolean => outcome === "error" || BROKEN_OUTCOMES.includes(outcome);
const sizeOf = (turn: ChainTurn): number | null => turn.input ?? turn.bytes;

/** A turn sent to another model, or with more room, is a retry that changed something. */
function repeats(turn: ChainTurn, before: ChainTurn): boolean {
  const capOf = ({ cap }: ChainTurn): number => cap ?? Number.POSITIVE_INFINITY;
  const same = turn.place === before.place && sizeOf(turn) !== null && sizeOf(turn) === sizeOf(before);
  return same && failed(turn) && failed(before) && capOf(turn) <= capOf(before);
}

/** The same request is sent again and again, and fails each time. */
export async function futileRetry(facts: Facts): Promise<Detection[]> {
  const { data, timeline, thresholds } = facts;
  const { candidates, unread } = shortlist(await repeatedFailures(data, timeline, thresholds.futile_turns));
  const chains = await chainTurns(data, timeline, candidates);
  const runs = chains
    .flatMap((turns) => runsIn(turns, thresholds.futile_turns, repeats))
    .filter(([first]) => failed(first));
  const found = { runs, badness: (run: readonly ChainTurn[]) => run.length, unread };
  return occurrences(facts, await facts.read(activities), found).map(({ activity, runs, atLeast, detection }) => {
    const [worst] = runs;
    const { input, cap, outcome } = lastOf(worst);
    const size = input === null ? bytes(worst[0].bytes) : `${count(input)} tokens`;
    const others = runs.length > 1 ? `, the worst of ${atLeast}${counted(runs.length, "such run")}` : "";
    return {
      ...detection,
      kind: "futile_retry",
      severity: "warning",
      title: `${nameOf(activity.place)} sent the same request of ${size} ${count(worst.length)} times in a row and it failed each time${others}.`,
      advice:
        outcome === "error"
          ? "Do not repeat a request that was refused for what it holds: shorten or compact it first. For an overloaded provider, back off or fall over to another model."
          : `The same input${cap ? ` under the same cap of ${count(cap)}` : ""} breaks the same way, and each call is paid for. Change something on retry (a higher cap, less reasoning, another model), and stop after one.`,
      evidence: callsEvidence("Size of each failed request", input === null ? "bytes" : "tokens", worst.map(sizeOf), 1),
    };
  });
}
