import { hash, randomBytes } from "node:crypto";
import { AS_WRITTEN } from "@/lib/formats/as-written";
import { type Draft, spellingOf } from "@/lib/records/fields";
import { MADE_UP } from "@/lib/records/ids";
import { remembered } from "@/lib/records/spelling";
import { isJsonObject, type JsonObject, type Tag } from "@/lib/records/types";

// Stored ids were made by these rules, so any change to them makes resent lines count twice.

/** Two senders can write the very same line at the same moment. Then only what they say around it tells them apart. */
const TELLING = ["env", "instance", "route", "version", "provider", "model", "session", "user"] as const;

/** What is said about a line from outside it. */
export interface Surroundings {
  query: Draft;
  queryTags: readonly Tag[];
  shipper: Draft;
  /** The time that the record got, in epoch milliseconds, so that it does not matter which key gave it. */
  ts: number;
  /** That time as it was written, which may be finer. */
  writtenTs: unknown;
}

const MOST_REMEMBERED_KEYS = 100;

/** By their number, the keys that were last sorted. A sender's lines mostly have the same. */
const lastSorted = new Map<number, { keys: string[]; sorted: string[] }>();

function sortKeys(object: JsonObject): readonly string[] {
  const keys = Object.keys(object);
  const last = lastSorted.get(keys.length);
  if (last?.keys.every((key, index) => key === keys[index])) return last.sorted;
  const sorted = keys.toSorted();
  if (keys.length <= MOST_REMEMBERED_KEYS) lastSorted.set(keys.length, { keys, sorted });
  return sorted;
}

const writeKey = remembered((key) => `${JSON.stringify(key)}:`);

/** JSON with its keys in order, since shippers reorder them. */
function sortedJson(value: unknown, keeps?: (key: string) => boolean): string {
  if (Array.isArray(value)) return `[${value.map((item) => sortedJson(item))}]`;
  if (!isJsonObject(value)) return JSON.stringify(value) ?? "null";
  let text = "{";
  for (const key of sortKeys(value)) {
    const inner = value[key];
    if (inner !== undefined && keeps?.(key) !== false) text += `${writeKey(key)}${sortedJson(inner)},`;
  }
  return `${text}}`;
}

/** A shipper may add its own time of reading, which differs when it reads the file again. */
const isNoTime = (key: string): boolean => spellingOf(key)?.field !== "ts";

/** The digits of an ISO or epoch time below the millisecond. They may be all that tells two lines apart. */
function finerDigits(time: unknown): string {
  const text = String(time);
  const digits = /:\d\d[.,]\d{3}(\d{1,6})/.exec(text) ?? /^\d{13}(\d{1,6})$/.exec(text.replace(".", ""));
  return digits?.[1]?.replace(/0+$/, "") ?? "";
}

/** Gives ids to one request's records that came without. */
export class MadeUpIds {
  readonly #copies = new Map<string, number>();
  readonly #random = randomBytes(9).toString("base64url");
  #count = 0;

  /** For a record with no time either, which nothing can be a resend of. */
  unique(): string {
    return `${MADE_UP}${this.#random}${(this.#count++).toString(36)}`;
  }

  /**
   * A hash of the line as it came, so it stays the same when a release or a mapping reads more from that line.
   * Identical lines are numbered, and so stay separate.
   */
  fromLine(line: JsonObject, { query, queryTags, shipper, ts, writtenTs }: Surroundings): string {
    const written = (line as { [AS_WRITTEN]?: unknown })[AS_WRITTEN] ?? line;
    const outside = TELLING.map((field) => query[field] ?? shipper[field]);
    const content =
      sortedJson(written, isNoTime) + JSON.stringify([ts, outside, queryTags.toSorted()]) + finerDigits(writtenTs);
    const digest = hash("sha256", content, "base64url").slice(0, 16);
    const copy = this.#copies.get(digest) ?? 0;
    this.#copies.set(digest, copy + 1);
    return copy === 0 ? `${MADE_UP}${digest}` : `${MADE_UP}${digest}.${copy}`;
  }
}
