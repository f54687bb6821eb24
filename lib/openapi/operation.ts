import { z } from "zod";
import type { Permission } from "@/lib/auth/roles";

export interface Operation {
  summary: string;
  /** Null for what anyone may call. */
  needs: Permission | null;
  query?: z.ZodObject;
  /** JSON of this schema, or else a schema for each media type. */
  body?: Content;
  answer: Content;
  /** Answers besides 200 that are not the usual error. */
  others?: Record<number, [description: string, answer: Content]>;
}

export type Content = z.ZodType | Record<string, z.ZodType>;

/** By method and path, such as `GET /api/v1/cost`. */
export type Operations = Record<string, Operation>;

export const text = z.string();
export const time = z.iso.datetime();
export const whole = z.int().min(0);
export const number = z.number();
export const flag = z.boolean();
export const bytes = z.string().meta({ format: "binary" });
export const filters = z.record(text, z.array(text));
export const idOnly = z.object({ id: text });

export function each<Name extends string, Schema extends z.ZodType>(
  schema: Schema,
  ...names: Name[]
): Record<Name, Schema> {
  return Object.fromEntries(names.map((name) => [name, schema])) as Record<Name, Schema>;
}

export function optionals(shape: Record<string, z.ZodType>): z.ZodObject {
  return z.object(shape).partial();
}
