import { LISTED_FIELDS } from "@/lib/queries/listed-turn";

/** The columns of every CSV of turns. */
export const TURN_COLUMNS: readonly string[] = [...LISTED_FIELDS, "cost_usd", "cost_source"];
