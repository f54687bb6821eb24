import { SHOWN_FIELDS, type ShownField } from "@/lib/records/field-table";

/** What is worked out about the cost, after the field that it follows. */
const WORKED_OUT: Partial<Record<ShownField, string>> = { cost_usd: "cost_source", rejected_tokens: "cost_partial" };

/** The columns of every CSV of turns. A new field comes last, so that the others keep their places. */
export const TURN_COLUMNS: readonly string[] = SHOWN_FIELDS.flatMap((field) => [field, WORKED_OUT[field] ?? []].flat());
