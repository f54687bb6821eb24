import { type Cell, type RouteCells, readSpend, SPEND, type SpendFigure } from "@/lib/queries/findings/spending";
import { multiples, PAST, type Timeline } from "@/lib/queries/findings/timeline";
import { floorTo, HOUR } from "@/lib/time/units";
import type { Where } from "../detection";
import type { Facts } from "../facts";
import { groupsOf } from "../rates";

/** Whose spend: that of every turn, or of the free ones. */
export type Billed = "all" | "free";

export type Route = RouteCells<SpendFigure>;

export interface ServiceSpending {
  where: { env: string; service: string };
  routes: Route[];
}

export interface Spending {
  /** Whole clock hours, also of the week before the range, so that a bucket's index tells its time of day. */
  hours: Timeline;
  services: ServiceSpending[];
}

export async function readSpending({ data, timeline }: Facts): Promise<Spending> {
  const { range, filters } = timeline;
  const start = floorTo(range.from, HOUR);
  const span = { from: Math.max(0, start - PAST - HOUR), to: range.to };
  const starts = multiples(HOUR, span);
  const routes = await readSpend(data, { scope: { ...span, filters }, starts, figures: SPEND });
  return {
    hours: { ...span, filters, starts, first: starts.indexOf(start), range },
    services: groupsOf(routes, ({ env, service }) => [env, service]).map((own) => {
      return { where: { env: own[0].env, service: own[0].service }, routes: own };
    }),
  };
}

export function hourStart({ from }: Timeline, hour: number): number {
  return from + hour * HOUR;
}

/** One figure of several routes together, in `length` buckets of `step` from `from` on. */
export function tabulate(
  routes: readonly Route[],
  figure: SpendFigure,
  { from, step, length }: { from: number; step: number; length: number },
): number[] {
  const values: number[] = new Array(length).fill(0);
  const isTime = figure.endsWith("_ts");
  for (const { cells } of routes) {
    for (const cell of cells) {
      const at = (cell.from - from) / step;
      const known = values[at];
      if (known !== undefined) values[at] = isTime ? Math.max(known, cell[figure]) : known + cell[figure];
    }
  }
  return values;
}

export function byHour({ from, starts }: Timeline, routes: readonly Route[], figure: SpendFigure): number[] {
  return tabulate(routes, figure, { from, step: HOUR, length: starts.length });
}

/** What a route or a service spent, hour by hour. */
export interface Hourly {
  where: Where;
  billed: Billed;
  usd: number[];
  firsts: number[];
  last_ts: number[];
}

export function toHourly(hours: Timeline, where: Where, routes: readonly Route[], billed: Billed): Hourly {
  const read = (figure: "usd" | "firsts" | "last_ts"): number[] => byHour(hours, routes, `${billed}_${figure}`);
  return { where, billed, usd: read("usd"), firsts: read("firsts"), last_ts: read("last_ts") };
}

export function placeRoute({ env, service, route }: Route): Where {
  return { env, service, route };
}

/** Those of one service's routes that `where` takes in. */
export function routesAt<Some extends Omit<RouteCells<string>, "cells">>(
  routes: readonly Some[],
  where: Where,
): Some[] {
  return routes.filter(({ env, route }) => (where.env ?? env) === env && (where.route ?? route) === route);
}

export function cellsIn<Name extends string>({ cells }: RouteCells<Name>, from: number, to: number): Cell<Name>[] {
  return cells.filter((cell) => cell.from >= from && cell.from < to);
}
