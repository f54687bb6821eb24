import type { Api, Call, Kind } from "./calls";

/** Something that a sender does not pass on. Each was seen in the package's source or output. */
export interface Gap {
  /** The calls that it holds for. With none of these three, it holds for all. */
  apis?: Api[];
  streamed?: boolean;
  kinds?: Kind[];
  /** The fields that must then be stored as unknown. */
  unknown?: string[];
  /** What the sender says in place of what was served. */
  says?: Record<string, unknown>;
  /** The sender reports nothing at all. */
  lost?: true;
}

export const FAILURES: Kind[] = ["overflow", "limited", "failed"];
export const CACHE_WRITES = ["cache_write_tokens", "cache_write_1h_tokens"];
export const DETAILS = ["cache_read_tokens", ...CACHE_WRITES, "reasoning_tokens"];
export const COUNTS = ["input_tokens", "output_tokens", ...DETAILS];
export const CONTENT = ["text_length", "tool_calls"];

export function findGaps(gaps: Gap[], { api, streamed, kind }: Call): Gap[] {
  return gaps.filter(
    (gap) =>
      (gap.apis?.includes(api) ?? true) &&
      (gap.streamed ?? streamed) === streamed &&
      (gap.kinds?.includes(kind) ?? true),
  );
}
