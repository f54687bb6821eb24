import { rateInterval } from "@/lib/statistics/proportions";
import { NO_LENGTH } from "@/lib/store/rollups/outputs";
import { type Outlook, outlooksUnder, type Tally } from "./kaplan-meier";
import { type Ending, kindKey, type Replies } from "./replies";

/** A kind of turn that the logs cannot tell about counts as cut, if it has under this share of those in doubt. */
const MOST_UNTOLD = 0.1;

/** A number of turns, with its 95% interval. */
interface Estimate {
  likely: number;
  low: number;
  high: number;
}

/** How many turns a cap would cut. */
export interface Cuts {
  least: number;
  most: number;
  /** Undefined where the logs cannot tell. `highOnAverage` is of the long run, without the luck of these very turns. */
  estimate: (Estimate & { highOnAverage: number }) | undefined;
  /** By `kindKey`. */
  outlooks: Map<string, Outlook[]>;
}

function sumOf<Item>(items: readonly Item[], amount: (item: Item) => number): number {
  return items.reduce((sum, item) => sum + amount(item), 0);
}

const countTurns = (replies: readonly Replies[]): number => sumOf(replies, ({ turns }) => turns);

export function isSurelyCut({ ending, reach }: Pick<Replies, "ending" | "reach">, cap: number): boolean {
  return reach > cap || ending === "stuck" || (ending === "capped" && reach === cap);
}

function tally(like: readonly Replies[], asked: ReadonlySet<Replies>): Tally[] {
  const tallies = new Map<number, Tally>();
  for (const replies of like) {
    const { ending, reach: length, turns } = replies;
    const at = tallies.getOrInsert(length, { length, finished: 0, stuck: 0, capped: 0, asked: 0 });
    const column = ending === "suspect" ? "capped" : ending;
    at[column] += turns;
    if (column === "capped" && asked.has(replies)) at.asked += turns;
  }
  return [...tallies.values()].sort((a, b) => a.length - b.length);
}

/** Of the replies that were cut below a cap, how many it would cut again. */
function estimateCuts(outlooks: readonly Outlook[]): Estimate {
  const unseen = sumOf(outlooks, (each) => each.asked * each.unseen);
  const seen = sumOf(outlooks, (each) => each.asked * (1 - each.unseen));
  const likely = sumOf(outlooks, (each) => each.asked * each.cut);
  if (seen === 0) return { likely, low: 0, high: likely };
  // Wilson's interval, on as many turns as would give the same variance, is still of use when none or all would be cut.
  const rate = Math.min(Math.max((likely - unseen) / seen, 0), 1);
  const variance = sumOf(outlooks, ({ spread, cut, unseen }) => spread * Math.max(0, cut - unseen) * (1 - cut));
  const whole = seen ** 2 / (variance > 0 ? variance / (rate * (1 - rate)) : sumOf(outlooks, ({ spread }) => spread));
  const { low = 0, high = 1 } = rateInterval({ part: rate * whole, whole }) ?? {};
  return { likely, low: Math.min(seen * low, likely), high: Math.max(unseen + seen * high, likely) };
}

/** Some turns, ready to be run again under other caps. */
export class Replay {
  readonly turns: number;
  readonly unmeasured: number;
  readonly #asked: Replies[];
  readonly #tallies: [kind: string, Tally[]][];

  /** The replies that are not asked about only show how long like ones get. */
  constructor(like: readonly Replies[], isAsked: (replies: Replies) => boolean) {
    const measured = like.filter(({ reach }) => reach !== NO_LENGTH);
    this.#asked = measured.filter(isAsked);
    this.turns = countTurns(this.#asked);
    this.unmeasured = countTurns(like.filter(isAsked)) - this.turns;
    const asked = new Set(this.#asked);
    this.#tallies = Array.from(Map.groupBy(measured, kindKey), ([kind, alike]) => [kind, tally(alike, asked)]);
  }

  count(...endings: Ending[]): number {
    return countTurns(this.#asked.filter(({ ending }) => endings.includes(ending)));
  }

  /** The lengths at which a cap stopped replies, each with their number. */
  walls(): [length: number, turns: number][] {
    const capped = this.#asked.filter(({ ending }) => ending === "capped" || ending === "suspect");
    return Array.from(
      Map.groupBy(capped, ({ reach }) => reach),
      ([length, alike]) => [length, countTurns(alike)],
    );
  }

  under(cap: number): Cuts {
    const least = countTurns(this.#asked.filter((replies) => isSurelyCut(replies, cap)));
    const most = countTurns(this.#asked.filter(({ ending, reach }) => reach > cap || ending !== "finished"));
    const outlooks = new Map(this.#tallies.map(([kind, tallies]) => [kind, outlooksUnder(tallies, cap)]));
    const all = [...outlooks.values()].flat();
    const inDoubt = sumOf(all, ({ asked }) => asked);
    const untold = sumOf(all, ({ asked, unseen }) => (unseen > 0 ? asked : 0));
    if (untold > MOST_UNTOLD * inDoubt) return { least, most, estimate: undefined, outlooks };
    // Besides the sure ones, this has the suspects that end at this very cap.
    const others = most - inDoubt;
    const withLuck = all.map((each) => ({ ...each, spread: each.spread + each.asked }));
    const { likely, low, high } = estimateCuts(withLuck);
    const total = (again: number): number => Math.min(others + again, most);
    const highOnAverage = total(estimateCuts(all).high);
    return {
      least,
      most,
      estimate: { likely: total(likely), low: total(low), high: total(high), highOnAverage },
      outlooks,
    };
  }
}
