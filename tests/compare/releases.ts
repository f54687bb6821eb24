import type { Random } from "@/lib/demo/random";
import type { Sample } from "@/lib/queries/compare/samples";

/** How a simulated release behaves on one route. */
export interface Behaviour {
  turns: number;
  broken?: number;
  errors?: number;
  refusals?: number;
  /** Multiplies the tokens, and so the time and the cost. */
  size?: number;
  /** How many turns a session has. They share most of their size, as an agent's do. */
  session?: number;
}

export interface SimulatedTurn {
  session: number;
  outcome: "complete" | "broken" | "errors" | "refusals";
  input: number;
  cached: number;
  output: number;
  duration: number;
  ttft: number;
}

export function simulate(random: Random, behaviour: Behaviour): SimulatedTurn[] {
  const { turns, broken = 0, errors = 0, refusals = 0, size = 1, session = 1 } = behaviour;
  let context = 0;
  return Array.from({ length: turns }, (_, index) => {
    if (index % session === 0) context = random.around(2000 * size, 1);
    const [output, ttft, draw] = [random.around(300 * size, 0.8), random.around(400, 0.5), random.fraction()];
    const answered = draw < broken ? "broken" : draw < broken + refusals ? "refusals" : "complete";
    return {
      session: Math.floor(index / session),
      outcome: random.chance(errors) ? "errors" : answered,
      input: context,
      cached: random.chance(0.6) ? Math.floor(context * 0.9) : 0,
      output,
      duration: ttft + 11 * output,
      ttft,
    };
  });
}

/** What the queries would make of the turns, without a store, so that thousands of releases can be judged in seconds. */
export function summarise(turns: readonly SimulatedTurn[]): Sample {
  const answered = turns.filter(({ outcome }) => outcome !== "errors");
  const rate = (outcome: SimulatedTurn["outcome"], among: readonly SimulatedTurn[]) => ({
    part: among.filter((turn) => turn.outcome === outcome).length,
    whole: among.length,
  });
  const counts = (time: "duration" | "ttft") => {
    const bins = Map.groupBy(answered, (turn) => Math.round(28 * Math.log(turn[time])));
    return Array.from(bins, ([bin, alike]) => ({ value: Math.exp(bin / 28), turns: alike.length }));
  };
  const ratio = (part: (turn: SimulatedTurn) => number, whole: (turn: SimulatedTurn) => number) => {
    const lots = Array.from({ length: 32 }, () => ({ part: 0, whole: 0 }));
    for (const turn of answered) {
      const lot = lots[turn.session % lots.length] as (typeof lots)[number];
      lot.part += part(turn);
      lot.whole += whole(turn);
    }
    return { turns: answered.length, lacking: 0, bySession: lots, byTurn: lots };
  };
  const cost = ratio(
    ({ input, cached, output }) => (2.5 * input - 1.25 * cached + 10 * output) / 1e6,
    () => 1,
  );
  return {
    turns: turns.length,
    broken: rate("broken", answered),
    errors: rate("errors", turns),
    refusals: rate("refusals", answered),
    durations: counts("duration"),
    ttfts: counts("ttft"),
    windows: [{ value: 128_000, turns: turns.length }],
    cost_per_turn: cost,
    cost_per_free_turn: cost,
    cache_share: ratio(
      ({ cached }) => cached,
      ({ input }) => input,
    ),
  };
}
