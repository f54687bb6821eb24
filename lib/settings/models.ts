import type { Settings } from "./settings";

export type Row = Record<string, unknown>;

export interface Model {
  name: string;
  /** Its stored fields, each with its type. */
  fields: Record<string, string>;
}

/** What the client of every model can do. */
interface Table {
  count(): Promise<number>;
  findMany(page: { skip: number; take: number }): Promise<Row[]>;
  createMany(rows: { data: Row[] }): Promise<unknown>;
  deleteMany(): Promise<unknown>;
}

export function tableOf(client: object, { name }: Model): Table {
  return Reflect.get(client, name.charAt(0).toLowerCase() + name.slice(1));
}

/** Every model, each after those it refers to. They come from the client's own schema, so none can be forgotten. */
export function modelsOf(settings: Settings): Model[] {
  // Prisma has no public way to ask which side of a relation holds the key.
  const schema: string = Reflect.get(settings, "_engineConfig").inlineSchema;
  const blocks = schema.matchAll(/^model (\w+) \{(.*?)^\}/gms);
  const bodies = new Map(Array.from(blocks, ([, name = "", body = ""]) => [name, body]));
  const models = new Map<string, Model>();

  function add(name: string): void {
    if (models.has(name)) return;
    const fields: Model["fields"] = {};
    for (const [, field = "", type = "", rest = ""] of bodies.get(name)?.matchAll(/^\s*(\w+)\s+(\w+)(.*)$/gm) ?? []) {
      if (!bodies.has(type)) fields[field] = type;
      else if (type !== name && /\bfields:/.test(rest)) add(type);
    }
    models.set(name, { name, fields });
  }

  for (const name of bodies.keys()) add(name);
  return [...models.values()];
}

/** One row a line. Prisma takes times, large integers and bytes back in the forms written here. */
export function linesOf(rows: readonly Row[]): string {
  const plain = (_: string, value: unknown): unknown => {
    if (value instanceof Uint8Array) return Buffer.from(value).toString("base64");
    return typeof value === "bigint" ? String(value) : value;
  };
  return rows.map((row) => `${JSON.stringify(row, plain)}\n`).join("");
}

export function rowsIn(lines: string, { fields }: Model): Row[] {
  // Prisma refuses a plain null for a Json field, and stores NULL where the field is left out.
  const storable = ([field, value]: [string, unknown]): boolean => value !== null || fields[field] !== "Json";
  return lines
    .split("\n")
    .filter((line) => line !== "")
    .map((line) => Object.fromEntries(Object.entries(JSON.parse(line)).filter(storable)));
}
