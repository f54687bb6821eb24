import { spend } from "@/lib/queries/cost";
import { readDailyTotals } from "@/lib/queries/daily-totals";
import type { Dataset } from "@/lib/queries/dataset";
import { HIGHEST_LIMIT } from "@/lib/queries/parameters";
import type { Dimension, Filters } from "@/lib/records/dimensions";
import type { Settings } from "@/lib/settings/settings";
import { bucketStarts } from "@/lib/time/buckets";
import { monthAround, monthOf } from "@/lib/time/months";
import { DAY, iso, type Span } from "@/lib/time/units";
import { listAmounts } from "./amounts";
import { type BillItem, dropRepeats, toBillItem } from "./bill-items";
import { type Bill, compareBill, type Logged } from "./compare";
import { type Filtered, filterByName, filterByScope, type Matcher, matchNames, passes, SCOPES } from "./matching";
import { readMonth, type StatementParameters } from "./parameters";
import { makeRow, placeBillItems, readMonths, type StatementRow, sortRows, type TwoMonths } from "./rows";

export interface Statement {
  month: string;
  tz: string;
  from: string;
  to: string;
  total: TwoMonths;
  rows: StatementRow[];
  bills: Bill[];
  /** Filters that choose only some of the turns that an amount is for. Such amounts are left out. */
  bills_cut_by: Dimension[];
}

/** The month before, and the month. */
type Both<Value> = [previous: Value, current: Value];

async function readBillItems(data: Dataset, settings: Settings, months: Both<Span>): Promise<BillItem[][]> {
  const names = months.map(({ from }) => monthOf(from, "UTC"));
  const [totals, amounts] = await Promise.all([
    readDailyTotals(data.engine, { from: months[0].from, to: months[1].to }),
    listAmounts(settings, names),
  ]);
  return months.map(({ from, to }, index) => [
    ...amounts.filter(({ month }) => month === names[index]).map(toBillItem),
    ...totals.filter(({ day }) => day >= from && day < to),
  ]);
}

/**
 * The turns by UTC day, whatever the statement's zone. The month before is one long day, since only its names are needed.
 * The filters on provider and model are left off: it takes the other turns to tell whether they cut through an item.
 */
async function readLogs(
  data: Dataset,
  months: Both<Span>,
  filters: Filters,
  billed: BillItem[][],
): Promise<Logged[][]> {
  const items = billed.flat();
  const wanted = months.filter((_, index) => billed[index]?.length);
  const [first, last] = [wanted[0], wanted.at(-1)];
  if (!first || !last) return [[], []];
  const scopes = SCOPES.filter((field) => items.some((item) => item[field] !== ""));
  const { rows } = await spend(
    data,
    { from: first.from, to: last.to, filters: { service: filters.service, env: filters.env } },
    {
      groupBy: ["provider", "model", ...scopes],
      limit: HIGHEST_LIMIT,
      buckets: [months[0].from, ...bucketStarts(months[1], DAY, "UTC")],
    },
  );
  return [[0, 1], [1]].map((slice) =>
    rows
      .map(({ group: { provider, model, service, env }, series = [] }) => ({
        provider: provider ?? "",
        model: model ?? "",
        service: service ?? "",
        env: env ?? "",
        days: series.slice(...slice),
      }))
      .filter(({ days }) => days.some(({ turns }) => turns > 0)),
  );
}

/** What the providers say of one month, so far as the filters leave it whole. */
interface Billed {
  matcher: Matcher;
  byProvider: Map<string, BillItem[]>;
  cutBy: Dimension[];
  logs: Logged[];
}

function matchBillItems(scoped: Filtered | undefined, logs: Logged[] = [], filters: Filters): Billed {
  const all = dropRepeats(scoped?.items ?? []);
  const matcher = matchNames(all, logs);
  const { items, cutBy } = filterByName(all, filters, logs, matcher);
  const byProvider = Map.groupBy(items, ({ provider }) => provider);
  return { matcher, byProvider, cutBy: [...(scoped?.cutBy ?? []), ...cutBy], logs };
}

function compareBills({ matcher, byProvider, cutBy, logs }: Billed, month: Span, filters: Filters): Bill[] {
  const services = new Set([...logs.map(({ service }) => service), ...(filters.service ?? [])]);
  const setting = { month, matcher, hasLogs: (service: string) => services.has(service) };
  const shown = Map.groupBy(
    logs.filter((turns) => passes(filters, turns)),
    (turns) => matcher.findProvider(turns),
  );
  return Array.from(byProvider, ([provider, items]) => {
    // The turns of a model whose item was left out must not pass for turns that were never billed.
    const billed = new Set(items.map(({ model }) => matcher.findModel(provider, model)));
    const isCut = cutBy.includes("provider") || cutBy.includes("model");
    const turns = shown.get(provider)?.filter(({ model }) => !isCut || billed.has(matcher.findModel(provider, model)));
    return compareBill(provider, items, turns ?? [], setting);
  }).sort((a, b) => b.billed_usd - a.billed_usd || a.provider.localeCompare(b.provider));
}

/** A month's spend by provider and model, beside the month before and what the providers say. */
export async function readStatement(
  data: Dataset,
  settings: Settings,
  { month, tz, filters }: StatementParameters,
): Promise<Statement> {
  const withPrevious = (zone: string): Both<Span> => {
    const span = readMonth(month, zone);
    return [monthAround(span.from, zone, -1), span];
  };
  const [local, utc] = [withPrevious(tz), withPrevious("UTC")];
  const readBilled = async (): Promise<Both<Billed>> => {
    const scoped = (await readBillItems(data, settings, utc)).map((items) => filterByScope(items, filters));
    const logs = await readLogs(
      data,
      utc,
      filters,
      scoped.map(({ items }) => items),
    );
    return [matchBillItems(scoped[0], logs[0], filters), matchBillItems(scoped[1], logs[1], filters)];
  };
  const [spent, [billedBefore, billed]] = await Promise.all([
    spend(
      data,
      { from: local[0].from, to: local[1].to, filters },
      { groupBy: ["provider", "model"], limit: HIGHEST_LIMIT, sort: "cost", buckets: local.map(({ from }) => from) },
    ),
    readBilled(),
  ]);

  const rows = spent.rows.map(({ group, series }) => makeRow(group.provider ?? null, group.model ?? null, series));
  const total = readMonths(spent.total.series);
  total.billed_usd = placeBillItems(rows, billed, "current");
  total.previous.billed_usd = placeBillItems(rows, billedBefore, "previous");
  return {
    month,
    tz,
    from: iso(local[1].from),
    to: iso(local[1].to),
    total,
    rows: sortRows(rows),
    bills: compareBills(billed, utc[1], filters),
    bills_cut_by: billed.cutBy,
  };
}
