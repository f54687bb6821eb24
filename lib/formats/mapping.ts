import { z } from "zod";
import { tagNameOf } from "@/lib/records/dimensions";
import { FIELDS, type Field } from "@/lib/records/fields";
import { namedType } from "@/lib/records/read-record";
import { ANY_FIELDS } from "@/lib/records/schemas";
import { RECORD_TYPES } from "@/lib/records/types";
import { LONGEST_NAME } from "@/lib/records/unchecked";
import { WHOLES } from "./count-targets";

const MOST_RULES = 100;

const scalar = z.union([z.string().max(LONGEST_NAME), z.number(), z.boolean()]);

const EXTRA_PREFIX = "extra_usage.";

/** What a rule can set, besides `tag.NAME` and `extra_usage.NAME`. */
export const TARGETS: readonly string[] = [...FIELDS, ...Object.keys(WHOLES), "response"];

/** The name of the count that a rule sets in `extra_usage`, if it sets one. */
export function extraName(to: string): string | undefined {
  return to.startsWith(EXTRA_PREFIX) ? to.slice(EXTRA_PREFIX.length) : undefined;
}

function isTarget(to: string): boolean {
  const extra = extraName(to);
  if (extra !== undefined) return ANY_FIELDS.safeParse({ extra_usage: { [extra]: 1 } }).success;
  return TARGETS.includes(to) || tagNameOf(to) !== undefined;
}

/** The field whose checks a rule's value must pass. */
export function fieldSetBy(to: string): Field {
  return extraName(to) === undefined ? (WHOLES[to] ?? (to as Field)) : "output_tokens";
}

function problemWith(to: string, value: unknown): string | undefined {
  if (to === "response") return "a response is read from the line, and takes no value";
  if (to === "type") return namedType(String(value)) ? undefined : `expected one of ${RECORD_TYPES.join(", ")}`;
  return ANY_FIELDS.safeParse({ [fieldSetBy(to)]: value }).error?.issues[0]?.message;
}

const rule = z
  .strictObject({
    /** A key, or a path such as `usage.out` or `choices.0.reason`, which may lead into JSON text. */
    from: z.string().trim().min(1, "name the field to read").max(LONGEST_NAME),
    /** With this, the rule applies only where the field has this value. */
    equals: scalar.optional(),
    to: z
      .string()
      .max(LONGEST_NAME)
      .refine(isTarget, "expected a Turnlog field, response, tag.NAME or extra_usage.NAME"),
    /** With this, the rule sets this value instead of copying the field's. */
    value: scalar.optional(),
  })
  .superRefine(({ to, value }, context) => {
    const message = value === undefined ? undefined : problemWith(to, value);
    if (message) context.addIssue({ code: "custom", path: ["value"], message });
  });

export const mappingRules = z.array(rule).max(MOST_RULES);
export type MappingRule = z.output<typeof rule>;
