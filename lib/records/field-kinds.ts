import { z } from "zod";
import * as values from "./values";

/** How a value is kept. A `label` or `setting` has few different values; a `text` or `count` has many. */
export type Storage = "time" | "label" | "text" | "count" | "setting" | "whole" | "amount" | "flag" | "tags" | "counts";

export interface FieldDefinition {
  storage: Storage;
  /** What is stored and answered. */
  value: z.ZodType;
  /** Checks and converts what a sender wrote. Without one, Turnlog works the field out itself. */
  check?: z.ZodType;
  /** The names that it may come under, strongest first. By default, its own. */
  spellings?: readonly string[];
  /** Every record has it. */
  always?: true;
  /** Turnlog's own bookkeeping, which no list or export shows. */
  hidden?: true;
}

const text = z.string();
const whole = z.int();

export const LABEL = { storage: "label", value: text, check: values.name } as const;
export const TEXT = { storage: "text", value: text, check: values.name } as const;
export const COUNT = { storage: "count", value: whole, check: values.count } as const;
export const SETTING = { storage: "setting", value: whole, check: values.count } as const;
export const MILLISECONDS = { storage: "count", value: whole, check: values.milliseconds } as const;
export const AMOUNT = { storage: "amount", value: z.number(), check: values.amount } as const;
export const FLAG = { storage: "flag", value: z.boolean() } as const;

type Table = Record<string, FieldDefinition>;

/** The names in a table whose definitions have `Trait`. */
export type NamesWith<Fields extends Table, Trait> = {
  [Name in keyof Fields]: Fields[Name] extends Trait ? Name : never;
}[keyof Fields];

/** A record with a table's fields. */
export type RecordOf<Fields extends Table> = { -readonly [Name in keyof Fields]?: z.output<Fields[Name]["value"]> } & {
  -readonly [Name in NamesWith<Fields, { always: true }>]: z.output<Fields[Name]["value"]>;
};

type Checks<Fields extends Table> = {
  -readonly [Name in NamesWith<Fields, { check: z.ZodType }>]: z.ZodOptional<NonNullable<Fields[Name]["check"]>>;
};

/** The check of each field that a sender may give. */
export function checksOf<Fields extends Table>(fields: Fields): Checks<Fields> {
  const checks = Object.entries(fields).flatMap(([name, { check }]) => (check ? [[name, check.optional()]] : []));
  return Object.fromEntries(checks);
}
