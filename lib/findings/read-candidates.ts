import { type Candidate, PRESENT, type Shortlist, type Unread } from "@/lib/queries/findings/candidates";
import { type ChainTurn, chainTurns, MOST_TURNS_PER_CHAIN } from "@/lib/queries/findings/chain-turns";
import { nodesOf, type SpanNode, startHolding } from "@/lib/store/span-tree";
import { MINUTE } from "@/lib/time/units";
import type { Facts } from "./facts";
import { groupsOf } from "./rates";

/** What one rule may read for each period: the stored rows that it goes through, and the turns that it takes. */
const BUDGETS = { present: { rows: 600_000, turns: 20_000 }, day: { rows: 120_000, turns: 5000 } };

/** Of a chain that spans more stored rows than this, only the end is read. */
const MOST_ROWS_PER_CHAIN = 1_000_000;

/** The best candidates of each period, up to `share` of its budget. */
export function keepAffordable<Details>(
  { data, remarks }: Facts,
  all: Shortlist<Details>,
  share = 1,
): Shortlist<Details> {
  const [candidates, unread]: [Candidate<Details>[], Unread[]] = [[], [...all.unread]];
  for (const alike of groupsOf(all.candidates, ({ period }) => period)) {
    const budget = alike[0].period === PRESENT ? BUDGETS.present : BUDGETS.day;
    const minutes = new Set<SpanNode>();
    let [rows, turns] = [0, 0];
    for (const candidate of alike) {
      const isAffordable = rows < share * budget.rows && turns < share * budget.turns;
      const from = isAffordable ? startHolding(data.days, candidate, MOST_ROWS_PER_CHAIN) : candidate.to;
      if (from > candidate.from) unread.push({ place: candidate.place, from: candidate.from, to: from + 1 });
      if (!isAffordable) continue;
      candidates.push({ ...candidate, from });
      turns += Math.min(candidate.turns, MOST_TURNS_PER_CHAIN);
      for (const minute of nodesOf(data.days, MINUTE, { from, to: candidate.to })) {
        if (!minutes.has(minute)) rows += minute.rows;
        minutes.add(minute);
      }
    }
  }
  remarks.unread = remarks.unread.concat(unread);
  return { candidates, unread };
}

export interface Chains<Details> {
  /** Each with its turns at any place, oldest first. */
  chains: (Candidate<Details> & { all: ChainTurn[] })[];
  unread: Unread[];
}

/** Reads as many of the candidates as can be afforded, turn by turn. */
export async function readChains<Details>(facts: Facts, shortlist: Shortlist<Details>): Promise<Chains<Details>> {
  const { candidates, unread } = keepAffordable(facts, shortlist);
  const turns = await chainTurns(facts.data, facts.timeline, candidates);
  const chains = candidates.map((candidate, index) => ({ ...candidate, all: turns[index] ?? [] }));
  const cutShort = chains.flatMap(({ place, from, all }) =>
    all[0] && all.length >= MOST_TURNS_PER_CHAIN ? { place, from, to: all[0].ts + 1 } : [],
  );
  return { chains, unread: [...unread, ...cutShort] };
}
