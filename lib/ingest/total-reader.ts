import { hash } from "node:crypto";
import { plus, textOf } from "@/lib/formats/json";
import { findOpenRouterTotalKeys } from "@/lib/formats/providers/openrouter-totals";
import { Ambiguous, readMappedCell } from "@/lib/formats/spreadsheet";
import { findCallCount, findParts, findPeriodProblem } from "@/lib/formats/totals";
import { findWrittenLine } from "@/lib/formats/written-line";
import { readDailyTotal, readUtcDay } from "@/lib/records/daily-total";
import type { Draft } from "@/lib/records/fields";
import { MADE_UP } from "@/lib/records/ids";
import { Rejection } from "@/lib/records/read-record";
import { fold } from "@/lib/records/spelling";
import { type DailyTotal, isJsonObject, type JsonObject } from "@/lib/records/types";
import { fillFrom, fitsName, isAbsent } from "@/lib/records/unchecked";
import { amount, describeValue, LARGEST_COUNT } from "@/lib/records/values";
import type { Drafted } from "./entry-reader";
import { otherService, type RequestContext } from "./read-context";

const NEEDS_MAPPING =
  "this is a table of totals, where a row sums many calls. To set it beside the logs in the statement, map its day to ts and its amount to cost_usd. For turns, send a log with one row for each call";

const digest = (value: unknown): string => hash("sha256", JSON.stringify(value), "base64url").slice(0, 16);

function readAmount(row: JsonObject, key: string | undefined): number | undefined | Rejection {
  if (key === undefined) return undefined;
  const cell = readMappedCell(row, key, "cost_usd", row[key]);
  if (cell instanceof Ambiguous) return new Rejection(key, cell.problem);
  if (isAbsent(cell)) return undefined;
  const { data, error } = amount.safeParse(cell);
  return error ? new Rejection(key, error.issues[0]?.message ?? "invalid") : data;
}

function findOtherCurrency(row: JsonObject): Rejection | undefined {
  const key = Object.keys(row).find((each) => /currency(?:code)?$/.test(fold(each)));
  const currency = key === undefined ? undefined : textOf(row[key]);
  if (currency === undefined || /^(?:usd|(?:us)?\$)$/i.test(currency)) return undefined;
  return new Rejection(key, `amounts must be in US dollars, got ${describeValue(currency)}`);
}

/** Turns one request's rows of totals into records. */
export class TotalReader {
  readonly #sums = new Map<string, { total: DailyTotal; rows: Set<string> }>();

  constructor(private readonly context: RequestContext) {}

  /** `isTyped` is for a row whose sender said that it is a daily total. */
  read({ entry, draft, envelope }: Drafted, isTyped: boolean): DailyTotal | Rejection {
    const row = isJsonObject(entry.line) ? entry.line : {};
    const openRouter = findOpenRouterTotalKeys(row);
    // A mapping's amount outranks the column.
    const cost = draft.cost_usd ?? readAmount(row, openRouter?.usage);
    const byok = readAmount(row, openRouter?.byok);
    if (cost instanceof Rejection) return cost;
    if (byok instanceof Rejection) return byok;
    if (!isTyped && !openRouter && (cost === undefined || draft.ts === undefined)) {
      return new Rejection(undefined, NEEDS_MAPPING);
    }
    const problem = findOtherCurrency(row) ?? findPeriodProblem(row);
    if (problem) return problem;

    // A shipper may have put its own time of reading beside the date.
    const ts = readUtcDay(draft.ts) ?? readUtcDay(row.date) ?? draft.ts;
    const own: Draft = { ...draft, ts, cost_usd: cost, requests: draft.requests ?? findCallCount(row) };
    for (const said of [this.context.defaults, envelope.fields, openRouter && { provider: "openrouter" }]) {
      fillFrom(own, said);
    }
    const total = readDailyTotal(own, this.context);
    if (total instanceof Rejection) return total;
    const { onlyService = total.service } = this.context;
    if (total.service !== onlyService) return new Rejection("service", otherService(onlyService));

    const alias = openRouter?.permaslug && textOf(row[openRouter.permaslug]);
    if (alias && fitsName(alias)) total.model_alias = alias;
    total.byok_usd = byok;
    return total.id === "" ? this.#addUp(total, findWrittenLine(entry)) : total;
  }

  /**
   * The id leaves the amount out, so that a corrected table replaces the first. Rows of one request that share an id
   * must then be added up: each gives the sum so far, and the last is the one that the store keeps.
   */
  #addUp(total: DailyTotal, row: JsonObject): DailyTotal {
    const parts = findParts(row);
    total.id = `${MADE_UP}${digest(parts)}`;
    total.layout = digest(parts.map(([name]) => name));
    const key = digest([total.ts, total.service, total.env, total.provider, total.model, total.id]);
    const written = digest(Object.entries(row).filter(([name]) => !/^@?timestamp$/.test(name)));
    const sum = this.#sums.getOrInsertComputed(key, () => ({ total, rows: new Set([written]) }));
    if (sum.rows.has(written)) return sum.total;
    sum.rows.add(written);
    const requests = plus(sum.total.requests, total.requests) ?? total.requests;
    sum.total = {
      ...total,
      cost_usd: sum.total.cost_usd + total.cost_usd,
      byok_usd: plus(sum.total.byok_usd, total.byok_usd) ?? total.byok_usd,
      requests: requests && Math.min(requests, LARGEST_COUNT),
    };
    return sum.total;
  }
}
