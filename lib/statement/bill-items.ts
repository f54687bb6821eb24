import type { DayTotal } from "@/lib/queries/daily-totals";
import { modelKey } from "@/lib/records/model-name";
import type { TypedAmount } from "./amounts";

/** One thing that a provider says it billed: a day's total, or with no `day` a month's amount that was typed in. */
export type BillItem = Omit<DayTotal, "day"> & { day?: number };

/** Whether one of the two names, where an empty one stands for all, takes in the other. */
const takesIn = (wide: string, narrow: string): boolean => wide === "" || wide === narrow;

/** Whether a typed amount already holds the money of another item. */
export function includes(amount: BillItem, other: BillItem): boolean {
  const isItsModel = (name: string): boolean => modelKey(name) === modelKey(amount.model);
  return (
    amount !== other &&
    amount.provider === other.provider &&
    takesIn(amount.service, other.service) &&
    (amount.model === "" || (other.day !== undefined && [other.model, ...other.aliases].some(isItsModel)))
  );
}

/** A table for a whole account holds what a table for one of its services or envs does. */
function dropNarrowerTotals(totals: readonly BillItem[]): BillItem[] {
  const byModelAndDay = Map.groupBy(totals, ({ provider, model, day }) => JSON.stringify([provider, model, day]));
  return [...byModelAndDay.values()].flatMap((alike) =>
    alike.filter(
      (total) =>
        !alike.some((wide) => wide !== total && takesIn(wide.service, total.service) && takesIn(wide.env, total.env)),
    ),
  );
}

export function toBillItem({ provider, model, service, usd }: TypedAmount): BillItem {
  return { provider, model, service, usd, env: "", aliases: [], byok_usd: 0, requests: null };
}

/** Leaves out what was said for one service and is also in an item for all of them. */
export function dropRepeats(items: readonly BillItem[]): BillItem[] {
  const forAll = items.filter(({ service }) => service === "");
  const overlap = (a: BillItem, b: BillItem): boolean =>
    a.provider === b.provider && (a.model === "" || b.model === "" || modelKey(a.model) === modelKey(b.model));
  const typed = items.filter(
    (item) => item.day === undefined && !(item.service !== "" && forAll.some((wide) => overlap(wide, item))),
  );
  return [...typed, ...dropNarrowerTotals(items.filter(({ day }) => day !== undefined))];
}

export const sumUsd = (items: readonly BillItem[]): number => items.reduce((sum, { usd }) => sum + usd, 0);

/**
 * One provider's items as lines that add up to its bill. An amount that was typed in is the last word, so one for a
 * model replaces that model's totals, and one for the whole bill gives a line for what the models' lines leave of it.
 */
export function listLines(items: readonly BillItem[]): BillItem[] {
  const typed = items.filter(({ day }) => day === undefined);
  const wholes = typed.filter(({ model }) => model === "");
  const byModel = typed.filter(({ model }) => model !== "");
  const lines = items.filter((item) => !wholes.includes(item) && !byModel.some((amount) => includes(amount, item)));
  const rests = wholes.map((whole) => {
    const rest = whole.usd - sumUsd(lines.filter((line) => includes(whole, line)));
    return { ...whole, usd: Number(rest.toFixed(9)) };
  });
  return [...lines, ...rests.filter(({ usd }) => usd !== 0 || lines.length === 0)];
}
