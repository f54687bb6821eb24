import type { JsonObject } from "@/lib/records/types";

export const AS_WRITTEN = Symbol.for("turnlog.asWritten");

/** Notes what a line looked like before Turnlog worked its fields out of it, which is what a made-up id hashes. */
export function writtenAs(line: JsonObject, written: unknown): JsonObject {
  return Object.defineProperty(line, AS_WRITTEN, { value: written });
}
