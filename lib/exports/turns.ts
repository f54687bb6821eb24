import { SHOWN_FIELDS } from "@/lib/records/field-table";

/** The columns of every CSV of turns. A new field comes last, so that the others keep their places. */
export const TURN_COLUMNS: readonly string[] = SHOWN_FIELDS.flatMap((field) =>
  field === "cost_usd" ? [field, "cost_source"] : [field],
);
