const TEXT = Symbol.for("turnlog.sql");

/** SQL that was built here. Text from anywhere else can only enter it as an escaped literal. */
export interface Sql {
  readonly [TEXT]: string;
}

export type SqlValue = Sql | string | number | boolean | null | readonly SqlValue[];

export function sql(parts: TemplateStringsArray, ...values: SqlValue[]): Sql {
  return { [TEXT]: String.raw({ raw: parts }, ...values.map(textOf)) };
}

export function textOf(value: SqlValue): string {
  if (value === null) return "NULL";
  if (typeof value === "string") return `'${value.toWellFormed().replace(/[\\'\0]/g, escaped)}'`;
  if (typeof value === "boolean") return String(value);
  if (typeof value === "number") {
    if (!Number.isFinite(value)) throw new RangeError(`${value} cannot be written in SQL`);
    // Brackets keep "x -" followed by "-1" from starting a comment.
    return value < 0 ? `(${value})` : String(value);
  }
  return TEXT in value ? value[TEXT] : `[${value.map(textOf).join(",")}]`;
}

function escaped(character: string): string {
  return character === "\0" ? "\\0" : `\\${character}`;
}

export function identifier(name: string): Sql {
  if (!/^[a-z_][a-z0-9_]*$/i.test(name)) throw new RangeError(`${JSON.stringify(name)} is not a column or table name`);
  return { [TEXT]: `\`${name}\`` };
}

export function joined(values: readonly SqlValue[], separator: Sql = sql`, `): Sql {
  return { [TEXT]: values.map(textOf).join(separator[TEXT]) };
}

export function columns(names: readonly string[]): Sql {
  return joined(names.map(identifier));
}

/** A select list of `expression AS name`. */
export function aliased(expressions: Readonly<Record<string, Sql>>): Sql {
  return joined(Object.entries(expressions).map(([name, expression]) => sql`${expression} AS ${identifier(name)}`));
}

export function allOf(conditions: readonly (Sql | undefined | false)[]): Sql {
  const present = conditions.filter((condition) => typeof condition === "object");
  return present.length === 0 ? sql`1` : sql`((${joined(present, sql`) AND (`)}))`;
}

export function anyOf(conditions: readonly Sql[]): Sql {
  return conditions.length === 0 ? sql`0` : sql`((${joined(conditions, sql`) OR (`)}))`;
}

/** Whether the columns, taken together, equal one of the rows. */
export function isAmong(names: readonly string[], rows: readonly (readonly SqlValue[])[]): Sql {
  if (rows.length === 0) return sql`0`;
  return sql`(${columns(names)}) IN [${joined(rows.map((row) => sql`(${joined(row)})`))}]`;
}

/** Half the size past which the engine takes an array for no constant, and searches all of it for every row. */
const LARGEST_CONSTANT = 2 ** 19;

/** A list for `IN`. Thousands of texts are parsed several times faster as JSON than as SQL. */
export function manyTexts(texts: Iterable<string>): Sql {
  const all = Array.from(texts, (text) => text.toWellFormed());
  const json = JSON.stringify(all);
  const array = sql`JSONExtract(${json}, 'Array(String)')`;
  // The engine keeps eight bytes beside each text.
  return Buffer.byteLength(json) + 8 * all.length < LARGEST_CONSTANT ? array : sql`(SELECT arrayJoin(${array}))`;
}

/** A `ts` bound. It must be a DateTime64: against a plain DateTime the engine can drop the final second. */
export function instant(time: number): Sql {
  return sql`fromUnixTimestamp64Milli(${time}, 'UTC')`;
}

export function during({ from, to }: { from: number; to: number }): Sql {
  return sql`ts >= ${instant(from)} AND ts < ${instant(to)}`;
}

/** `ts` in epoch milliseconds. */
export const EPOCH_MS = sql`toUnixTimestamp64Milli(ts)`;
