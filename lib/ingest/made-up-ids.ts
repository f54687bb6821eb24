import { hash, randomBytes } from "node:crypto";
import { spellingOf } from "@/lib/records/fields";
import type { JsonObject, StoredRecord } from "@/lib/records/types";

/** Gives ids to one request's records that came without. They start with `~`. */
export class MadeUpIds {
  readonly #copies = new Map<string, number>();
  readonly #random = randomBytes(9).toString("base64url");
  #count = 0;

  /** For a record with no time either, which nothing can be a resend of. */
  unique(): string {
    return `~${this.#random}${(this.#count++).toString(36)}`;
  }

  /**
   * The same for every resend, however it is spelled or framed. Fields that are not stored count too,
   * since they may be all that tells two calls apart. Identical lines are numbered, and so stay separate.
   * `readAt` is a shipper's time at its full precision, for a record that has no other.
   */
  fromContent(record: StoredRecord, raw: JsonObject, readAt?: unknown): string {
    const unknown = Object.keys(raw).filter((key) => spellingOf(key) === null);
    const tags =
      "tags" in record && record.tags && record.tags.length > 1 ? { tags: record.tags.toSorted() } : undefined;
    const content = JSON.stringify([
      tags ? { ...record, ...tags } : record,
      unknown.sort().map((key) => [key, raw[key]]),
      readAt,
    ]);
    const digest = hash("sha256", content, "base64url").slice(0, 16);
    const copy = this.#copies.get(digest) ?? 0;
    this.#copies.set(digest, copy + 1);
    return copy === 0 ? `~${digest}` : `~${digest}.${copy}`;
  }
}
