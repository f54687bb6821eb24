import { during, sql } from "@/lib/store/sql";
import type { Span } from "@/lib/time/units";
import type { Dataset } from "../dataset";

/** Those of the words that are the `user` of some turn in the span. */
export async function knownUsers(data: Dataset, span: Span, words: readonly string[]): Promise<Set<string>> {
  const answer = await data.engine.query<{ user: string }>(sql`
    SELECT DISTINCT user FROM turns WHERE ${during(span)} AND user IN ${words}`);
  return new Set(answer.data.map(({ user }) => user));
}
