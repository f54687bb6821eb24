import type { Draft } from "@/lib/records/fields";
import type { Piece } from "@/lib/records/pieces";
import type { SessionPiece } from "@/lib/records/run-totals";
import type { JsonObject } from "@/lib/records/types";

/** What a format makes of one line. */
export interface Reading {
  /** The native record. A field that is `null` stays absent, even if the line has a key of that name. */
  fields?: Draft;
  /** Where there are no fields: why the line holds no record. */
  skipped?: string;
  /** Further model calls that were made on the way to this one, and that its counts leave out. */
  sideCalls?: Draft[];
  /** What holds unless the line, the query or the shipper says otherwise, such as the provider that a shape implies. */
  assumed?: Draft;
  /** Set where one call may be written as several lines. */
  piece?: Piece | SessionPiece;
  /** Said in place of "a turn needs a model", where the format knows why there is none. */
  whyNoModel?: string;
  warning?: string;
  /** What to remember for later lines, if that changed. Lines may come again, or late, and find it ahead of them. */
  state?: JsonObject;
}

export interface Format {
  name: string;
  /** For a format whose lines may have no nested value: keys, of which each such line has one. */
  signs?: readonly string[];
  /** Values of `type` on its lines that would otherwise pass for native records or ordinary log lines. */
  types?: readonly string[];
  recognises(line: JsonObject): boolean;
  /** For a line that holds several records: a line for each, which `read` gets in its place. */
  split?(line: JsonObject): JsonObject[] | undefined;
  read(line: JsonObject, state?: JsonObject): Reading;
  /** For a format that needs earlier lines: names the run of lines that this one belongs to, if it has a part in it. */
  stateKey?(line: JsonObject, file: string): string | undefined;
}

export function skip(reason: string): Reading {
  return { skipped: reason };
}
