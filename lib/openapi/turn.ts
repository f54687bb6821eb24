import { z } from "zod";
import { COST_SOURCES, type ListedTurn } from "@/lib/queries/listed-turn";
import type { FieldDefinition } from "@/lib/records/field-kinds";
import { SHOWN_FIELDS, type ShownField, TURN_FIELDS } from "@/lib/records/field-table";
import { each, flag, number, text, time } from "./operation";

const stored = Object.fromEntries(
  SHOWN_FIELDS.map((field) => {
    const { value, always }: FieldDefinition = TURN_FIELDS[field];
    return [field, always ? value : value.nullable()];
  }),
) as { [Field in ShownField]: z.ZodType<ListedTurn[Field]> };

export const turn = z.object({
  ...stored,
  ts: time,
  tags: z.record(text, text),
  extra_usage: TURN_FIELDS.extra_usage.value,
  cost_source: z.enum(COST_SOURCES).nullable(),
  cost_partial: flag,
  price: z
    .object({
      ...each(number, "input", "output", "cache_read", "cache_write"),
      cache_write_1h: number.nullable(),
      extra_usage: z.record(text, number),
      catalogue_name: text.nullable(),
    })
    .nullable(),
}) satisfies z.ZodType<ListedTurn>;
