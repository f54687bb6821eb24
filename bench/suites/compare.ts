import { judgeSamples } from "@/lib/compare/judge";
import type { Comparison } from "@/lib/compare/types";
import { Random } from "@/lib/demo/random";
import type { JsonObject } from "@/lib/records/types";
import { mapPair, type Pair } from "@/lib/statistics/gap";
import { count } from "@/lib/text/figures";
import { HOUR, MINUTE } from "@/lib/time/units";
import { type Behaviour, type SimulatedTurn, simulate, summarise } from "@/tests/compare/releases";
import { bodiesOf } from "../history";
import { postAll } from "../measure";
import { report, type Target } from "../report";
import type { Bench } from "../suite";

const TRIALS = 3000;
const TRIALS_THROUGH_SERVER = 50;

/** One pair for each route. */
type Releases = readonly Pair<Behaviour>[];

const USUAL = { turns: 2000, broken: 0.02, errors: 0.01, refusals: 0.005 };
const pair = (a: Partial<Behaviour> = {}, b: Partial<Behaviour> = {}): Pair<Behaviour> => ({
  a: { ...USUAL, ...a },
  b: { ...USUAL, ...a, ...b },
});
const DOUBLED = [pair({}, { broken: 0.04 })];

const EQUAL: Record<string, Releases> = {
  "2,000 turns a side": [pair()],
  "100 a side": [pair({ turns: 100 })],
  "500 a side": [pair({ turns: 500 })],
  "a canary of 200 against 4,000": [pair({ turns: 4000 }, { turns: 200 })],
  "three faults of 3% each": [pair({ broken: 0.03, errors: 0.03, refusals: 0.03 })],
  "sessions of 40 like turns": [pair({ session: 40 })],
  "20 routes": Array.from({ length: 20 }, (_, index) => pair({ turns: 100, size: 1 + index })),
  "a heavy route goes from 10% to 60%": [
    pair({ turns: 1800 }, { turns: 800 }),
    pair({ turns: 200, size: 10, broken: 0.1 }, { turns: 1200 }),
  ],
};

const WORSE: [string, Releases, Target][] = [
  ["2% broken doubles, 2,000 a side", DOUBLED, { atLeast: 90 }],
  ["2% of errors doubles, 2,000 a side", [pair({ broken: 0.005, errors: 0.02 }, { errors: 0.04 })], { atLeast: 90 }],
  ["2% of errors doubles beside 5% broken", [pair({ broken: 0.05, errors: 0.02 }, { errors: 0.04 })], {}],
  ["half as slow and dear again, 500 a side", [pair({ turns: 500 }, { size: 1.5 })], {}],
  ["three times as slow on a route with 3% of turns", [pair(), pair({ turns: 60 }, { size: 3 })], {}],
];

const fails = ({ measures }: Comparison): boolean => measures.some(({ verdict }) => verdict === "worse");

function reportFailures(what: string, outcomes: readonly boolean[], target: Target): void {
  const failed = outcomes.filter(Boolean).length;
  report(what, (100 * failed) / outcomes.length, "%", target, `${count(failed)} of ${count(outcomes.length)}`);
}

function judgeMany(what: string, releases: Releases): boolean[] {
  const random = new Random(what);
  return Array.from({ length: TRIALS }, () => {
    const routes = releases.map((route, index) => ({
      key: [String(index)],
      ...mapPair(route, (behaviour) => summarise(simulate(random, behaviour))),
    }));
    return fails(judgeSamples(routes, ([route]) => ({ route })));
  });
}

const STOP_REASONS = { complete: "stop", broken: "length", refusals: "refusal", errors: "error" };

function toRecord({ outcome, input, cached, output, duration, ttft }: SimulatedTurn): JsonObject {
  const counts = outcome !== "errors" && { input_tokens: input, cache_read_tokens: cached, output_tokens: output };
  return {
    model: "gpt-4o",
    billing: "free",
    stop_reason: STOP_REASONS[outcome],
    duration_ms: duration,
    ttft_ms: ttft,
    ...counts,
  };
}

/** Each trial is a service with a minute of its own. */
async function judgeThroughServer(bench: Bench, what: string, [route]: Releases): Promise<boolean[]> {
  const [server, random, start] = [await bench.emptyServer(), new Random(what), Date.now() - 4 * HOUR];
  const trials = Array.from({ length: TRIALS_THROUGH_SERVER }, (_, index) => ({
    service: `s${index}`,
    from: start + index * MINUTE,
  }));
  function* records(): Generator<JsonObject> {
    for (const { service, from } of trials) {
      for (const [version, behaviour] of Object.entries(route ?? {})) {
        for (const [index, turn] of simulate(random, behaviour).entries())
          yield { ...toRecord(turn), service, version, id: `${version}${index}`, ts: from + index };
      }
    }
  }
  await postAll(server, bodiesOf(records(), 5000), 2);
  const outcomes: boolean[] = [];
  for (const { service, from } of trials) {
    outcomes.push(
      fails(await server.read("compare", { service, a: "a", b: "b", from: String(from), to: String(from + MINUTE) })),
    );
  }
  return outcomes;
}

/** How often a comparison says `worse`. A few pairs also go through the server, to cover the queries. */
export async function run(bench: Bench): Promise<void> {
  for (const [what, releases] of Object.entries(EQUAL))
    reportFailures(`Equal releases fail: ${what}`, judgeMany(what, releases), { atMost: 1 });
  for (const [what, releases, target] of WORSE) reportFailures(`Caught: ${what}`, judgeMany(what, releases), target);
  reportFailures("Through the server, equal releases fail", await judgeThroughServer(bench, "equal", [pair()]), {});
  reportFailures(
    "Through the server, a doubled 2% fault is caught",
    await judgeThroughServer(bench, "doubled", DOUBLED),
    {},
  );
}
