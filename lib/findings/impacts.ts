import { type Group, NO_TURNS, type TurnCount } from "@/lib/queries/findings/impact";
import type { KeyedPlace } from "@/lib/queries/findings/series";
import { isPlaceField, type NamedTurn, type TurnSet } from "@/lib/queries/findings/turn-sets";
import { spendOf, tidy } from "@/lib/queries/priced";
import { entriesOf, type Filters } from "@/lib/records/dimensions";
import { filtersOf, type Where } from "./detection";
import type { Part } from "./episodes/episode";
import { sumOf } from "./rates";
import type { Impact } from "./types";

/** Some turns to be counted: which they are, where and when. */
export type Counted = Pick<Part, "turnCount" | "narrowedTo" | "places" | "span" | "limits"> & { where: Where };

export function filterPlaces(places: readonly KeyedPlace[], filters: Filters): readonly KeyedPlace[] {
  const entries = entriesOf(filters);
  const kept = places.filter(({ place }) =>
    entries.every(([name, values]) => !isPlaceField(name) || values.includes(place[name])),
  );
  return kept.length === places.length ? places : kept;
}

/** Every read asks several times about each part, and only the span differs. */
const lastSets = new WeakMap<Counted["turnCount"], { of: Counted; set: TurnSet }>();

/** None, where what is counted is not turns. */
export function toTurnSets(counted: Counted): TurnSet[] {
  const { turnCount: rule, where, narrowedTo, places, span, limits } = counted;
  if (rule.among === "events") return [];
  const last = lastSets.get(rule);
  if (last?.of.places === places && last.of.where === where && last.of.narrowedTo === narrowedTo) {
    return [{ rule, places: last.set.places, span, filters: last.set.filters, limits }];
  }
  const all = { ...filtersOf(where), ...narrowedTo };
  const filters = Object.fromEntries(entriesOf(all).filter(([name]) => !isPlaceField(name)));
  const set = { rule, places: filterPlaces(places, all), span, filters, limits };
  lastSets.set(rule, { of: counted, set });
  return [set];
}

function listedTurns({ rule, places, span }: TurnSet): NamedTurn[] {
  if (rule.among !== "listed") return [];
  const keys = new Set(places.map(({ key }) => key));
  return rule.turns.filter(({ place, ts }) => keys.has(place) && ts >= span.from && ts < span.to);
}

function countListed(sets: readonly TurnSet[]): TurnCount {
  const turns = [
    ...new Map(sets.flatMap(listedTurns).map((turn) => [`${turn.place} ${turn.ts} ${turn.id}`, turn])).values(),
  ];
  return {
    ...NO_TURNS,
    turns: turns.length,
    users: new Set(turns.flatMap((turn) => turn.user || [])).size,
    dollars: sumOf(turns, (turn) => turn.dollars ?? 0),
    unpriced: turns.filter((turn) => turn.dollars === null).length,
    partial: turns.filter((turn) => turn.partial).length,
  };
}

/** Events name no user and no price. */
function countEvents(all: readonly Counted[]): TurnCount {
  const turns = sumOf(all, ({ turnCount, span }) =>
    turnCount.among === "events"
      ? sumOf(turnCount.times, ([time, count]) => (time >= span.from && time < span.to ? count : 0))
      : 0,
  );
  return { ...NO_TURNS, turns, unpriced: turns };
}

/** The turns, users and dollars of each group, with no turn or user counted twice in one. */
export async function countTogether(
  groups: readonly (readonly Counted[])[],
  countSets: (groups: readonly Group[]) => Promise<TurnCount[]>,
): Promise<TurnCount[]> {
  const setGroups = groups.map((group) => group.flatMap(toTurnSets));
  const isListed = (sets: readonly TurnSet[]): boolean => sets.every(({ rule }) => rule.among === "listed");
  const queried = setGroups.map((sets) => (isListed(sets) ? [] : sets));
  const counts = await countSets(queried);
  return setGroups.map((sets, index) => {
    if (sets.length === 0) return countEvents(groups[index] ?? []);
    return isListed(sets) ? countListed(sets) : (counts[index] ?? NO_TURNS);
  });
}

export function toImpact({ turns, users, dollars, unpriced, partial, onlyLatest = false }: TurnCount): Impact {
  return {
    turns,
    users: users || null,
    cost_usd: turns === 0 ? null : spendOf(turns, dollars, unpriced, 0).cost_usd,
    cost_is: "spent",
    unpriced_turns: unpriced,
    partial_turns: partial,
    at_least: onlyLatest,
  };
}

/** The impact of some of a part's turns. Of extra dollars, they bear the share that they spent. */
export function clipImpact({ impact: whole, spent }: Part, count: TurnCount): Impact {
  const impact = { ...toImpact(count), at_least: Boolean(count.onlyLatest) || whole.at_least };
  if (whole.cost_is === "spent" || whole.cost_usd === null) return impact;
  const share = spent > 0 ? count.dollars / spent : count.turns / Math.max(1, whole.turns);
  return { ...impact, cost_usd: tidy(whole.cost_usd * Math.min(1, share)), cost_is: "extra" };
}

/** The impact of a whole, from the count of all its turns together and the impacts of its pieces. */
export function combineImpacts(together: TurnCount, pieces: readonly Impact[], areApart: boolean): Impact {
  const impact = toImpact(together);
  // Where a count was cut short, a piece may know of more than the whole does.
  const most = (figure: "turns" | "users" | "cost_usd"): number =>
    pieces.reduce((highest, piece) => Math.max(highest, piece[figure] ?? 0), impact[figure] ?? 0);
  const at_least = impact.at_least || pieces.some((piece) => piece.at_least);
  const turns = areApart ? sumOf(pieces, (piece) => piece.turns) : most("turns");
  const whole = { ...impact, turns, users: most("users") || null, at_least };
  if (areApart && pieces.every(({ cost_is }) => cost_is === "extra")) {
    return { ...whole, cost_usd: tidy(sumOf(pieces, ({ cost_usd }) => cost_usd ?? 0)), cost_is: "extra" };
  }
  return impact.at_least ? { ...whole, cost_usd: most("cost_usd") || impact.cost_usd } : whole;
}
