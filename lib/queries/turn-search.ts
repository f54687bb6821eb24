import { z } from "zod";
import { LARGEST_COUNT } from "@/lib/records/values";
import { NO_END } from "@/lib/time/units";
import type { TurnSet } from "./findings/turn-sets";
import { expectation, single } from "./parameters";

export const TURN_KINDS = {
  judged: "judged",
  calls: "calls, without probes",
  retry: "retries",
  recovered: "broken, then recovered by a retry",
  broke_again: "broken, and the retry broke too",
  undelivered: "broken and never delivered",
  owed: "one for each action that is owed a refund",
  unpriced: "unpriced",
  partial: "priced only in part",
  undiscounted: "batch or flex, at standard rates",
  with_readings: "with context readings",
} as const;
export type TurnKind = keyof typeof TURN_KINDS;

export const EXACT_FIELDS = ["id", "request_id", "trace_id"] as const;
export const RANGED_FIELDS = ["input_tokens", "output_tokens", "max_output_tokens", "context_window"] as const;

const CURSOR = z.tuple([z.int().min(0).max(NO_END), z.string(), z.string()]);

/** The time, service and id of the last turn of a page. */
export type Cursor = z.output<typeof CURSOR>;

type Range = [field: (typeof RANGED_FIELDS)[number], least: number, most: number];

/** What narrows a list of turns beyond the shared filters, so that every figure can link to its own turns. */
export interface TurnSearch {
  only?: TurnKind[];
  exact?: [field: (typeof EXACT_FIELDS)[number], value: string][];
  /** A turn must lie in one of each field's. */
  ranges?: Range[];
  /** The turns of a finding. */
  sets?: readonly TurnSet[];
  after?: Cursor;
}

export const TURN_PARAMETERS: readonly string[] = ["only", "cursor", ...EXACT_FIELDS, ...RANGED_FIELDS];

export function readTurnSearch(query: URLSearchParams): TurnSearch {
  const cursor = single(query, "cursor");
  return {
    only: query.getAll("only").map(kindOf),
    exact: EXACT_FIELDS.filter((field) => query.has(field)).map((field) => [field, single(query, field) ?? ""]),
    ranges: RANGED_FIELDS.flatMap((field) =>
      query
        .getAll(field)
        .filter(Boolean)
        .map((text): Range => [field, ...rangeOf(field, text)]),
    ),
    after: cursor === undefined ? undefined : decodeCursor(cursor),
  };
}

function kindOf(text: string): TurnKind {
  if (Object.hasOwn(TURN_KINDS, text)) return text as TurnKind;
  throw expectation("only", `one of ${Object.keys(TURN_KINDS).join(", ")}`, text);
}

function rangeOf(field: string, text: string): [number, number] {
  const [, least, dots, most] = /^(\d{1,10})?(\.\.)?(\d{1,10})?$/.exec(text) ?? [];
  if (dots) return [Number(least ?? 0), Number(most ?? LARGEST_COUNT)];
  if (least === text) return [Number(least), Number(least)];
  throw expectation(field, "a number, or a range such as 1000..1499", text);
}

export function encodeCursor(cursor: Cursor): string {
  return Buffer.from(JSON.stringify(cursor)).toString("base64url");
}

function decodeCursor(text: string): Cursor {
  try {
    return CURSOR.parse(JSON.parse(Buffer.from(text, "base64url").toString()));
  } catch {
    throw expectation("cursor", "the next of an earlier answer", text);
  }
}
