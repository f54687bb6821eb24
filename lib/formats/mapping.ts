import { z } from "zod";
import { tagNameOf } from "@/lib/records/dimensions";
import { type Draft, FIELDS, type Field, isAbsent } from "@/lib/records/fields";
import { namedType } from "@/lib/records/read-record";
import { ANY_FIELDS } from "@/lib/records/schemas";
import { type JsonObject, RECORD_TYPES } from "@/lib/records/types";
import { LONGEST_NAME } from "@/lib/records/values";
import { objectOf } from "./json";

const MOST_RULES = 100;

const scalar = z.union([z.string().max(LONGEST_NAME), z.number(), z.boolean()]);

function problemWith(to: string, value: unknown): string | undefined {
  if (to === "type") return namedType(String(value)) ? undefined : `expected one of ${RECORD_TYPES.join(", ")}`;
  return ANY_FIELDS.safeParse({ [to]: value }).error?.issues[0]?.message;
}

const rule = z
  .strictObject({
    /** A key, or a path such as `usage.out` or `choices.0.reason`. */
    from: z.string().trim().min(1, "name the field to read").max(LONGEST_NAME),
    /** With this, the rule applies only where the field has this value. */
    equals: scalar.optional(),
    to: z
      .string()
      .max(LONGEST_NAME)
      .refine(
        (to) => FIELDS.includes(to as Field) || tagNameOf(to) !== undefined,
        "expected a Turnlog field or tag.NAME",
      ),
    /** With this, the rule sets this value instead of copying the field's. */
    value: scalar.optional(),
  })
  .superRefine(({ to, value }, context) => {
    const message = value === undefined ? undefined : problemWith(to, value);
    if (message) context.addIssue({ code: "custom", path: ["value"], message });
  });

export const mappingRules = z.array(rule).max(MOST_RULES);
export type MappingRule = z.output<typeof rule>;

/** A key may itself hold dots, as flat formats write them, so each way to split the path is tried. */
function valueAt(value: unknown, path: string): unknown {
  if (typeof value !== "object" || value === null) return undefined;
  const object = value as JsonObject;
  if (Object.hasOwn(object, path)) return object[path];
  for (let dot = path.indexOf("."); dot !== -1; dot = path.indexOf(".", dot + 1)) {
    const key = path.slice(0, dot);
    const found = Object.hasOwn(object, key) ? valueAt(object[key], path.slice(dot + 1)) : undefined;
    if (found !== undefined) return found;
  }
  return undefined;
}

/** The fields that a user's rules find in a line, or undefined if none applies. Of two rules for one field, the first wins. */
export function applyMapping(rules: readonly MappingRule[], line: JsonObject): Draft | undefined {
  let fields: Draft | undefined;
  for (const { from, equals, to, value } of rules) {
    const found = valueAt(line, from.includes("[") ? from.replace(/\[(\d+)\]/g, ".$1") : from);
    // An empty reply is a reply of length 0.
    if (isAbsent(found) && !(to === "text" && found !== undefined)) continue;
    if (equals !== undefined && (typeof found === "object" || String(found) !== String(equals))) continue;
    fields ??= {};
    const tag = tagNameOf(to);
    if (tag === undefined) fields[to as Field] ??= value ?? found ?? "";
    else fields.tags = { [tag]: value ?? found, ...objectOf(fields.tags) };
  }
  return fields;
}
