import { manyTexts, sql } from "@/lib/store/sql";
import type { Dataset } from "../dataset";

/** Reads alike in JavaScript and in the engine. An id can be in a text only if each of its pieces is. */
const PIECE = /[a-z0-9]+|[^ -~]/gu;

/** The users of any time whose ids occur in the text, in any letter case. */
export async function knownUsers({ engine }: Pick<Dataset, "engine">, text: string): Promise<string[]> {
  const lower = text.toLowerCase();
  // Without the settings, the conditions would be tried on every turn and not once for each user.
  const { data } = await engine.query<{ user: string }>(sql`
    SELECT user FROM (SELECT user FROM turns WHERE user != '' GROUP BY user)
    WHERE if(arrayAll(piece -> piece IN ${manyTexts(new Set([" ", ...(lower.match(PIECE) ?? [])]))}, extractAll(lowerUTF8(user), ${PIECE.source})),
      position(${lower}, lowerUTF8(user)) > 0, false)
    SETTINGS query_plan_filter_push_down = 0, enable_optimize_predicate_expression = 0`);
  return data.map(({ user }) => user);
}
