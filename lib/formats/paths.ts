import { isJsonObject, type JsonObject } from "@/lib/records/types";
import type { Entry } from "./entries";
import { carryingKey } from "./envelope";
import { objectOf, unquoted } from "./json";
import { attributesOf } from "./otlp/attributes";

/** What a value holds: the JSON in a text, the attributes in OTLP's list of pairs, or else the value itself. */
export function unpack(value: unknown): unknown {
  if (!Array.isArray(value)) return unquoted(value);
  const { key, value: typed } = objectOf(value[0]);
  return typeof key === "string" && isJsonObject(typed) ? attributesOf(value) : value;
}

/** Looks paths up in one entry. */
export class PathFinder {
  /** From the outside in. The last is the line. */
  readonly #levels: readonly { object: unknown; key?: string }[];
  /** Several rules often lead into one JSON text. */
  readonly #unpacked = new Map<unknown, unknown>();

  constructor(private readonly entry: Pick<Entry, "line" | "layers" | "format">) {
    this.#levels = [...(entry.layers ?? []), { object: entry.line }];
  }

  /** A path may start at the line or at anything that carries it. The innermost start wins. */
  find(path: string): unknown {
    for (let level = this.#levels.length - 1; level >= 0; level--) {
      const found = this.findFrom(level, path);
      if (found !== undefined) return found;
    }
    // A rule written before a format was known starts inside the `message` that was then taken for the line.
    const line = objectOf(this.entry.line);
    const key = this.entry.format && carryingKey(line);
    return key ? this.#valueAt(line[key], path) : undefined;
  }

  /** Starts at one level, counted from the outside. */
  findFrom(level: number, path: string): unknown {
    const { object, key } = this.#levels[level] ?? {};
    // The carried line is no value of its carrier: a rule for a line's own `message` must not find it.
    if (path === key) return undefined;
    const isInside = key !== undefined && path.startsWith(`${key}.`);
    const inside = isInside ? this.findFrom(level + 1, path.slice(key.length + 1)) : undefined;
    return inside !== undefined || !isJsonObject(object) ? inside : this.#valueAt(object, path);
  }

  #valueAt(value: unknown, path: string): unknown {
    const found = this.#memberAt(value, path);
    if (found !== undefined || !(typeof value === "string" || Array.isArray(value))) return found;
    if (!this.#unpacked.has(value)) this.#unpacked.set(value, unpack(value));
    const unpacked = this.#unpacked.get(value);
    if (unpacked === value) return undefined;
    return this.#memberAt(unpacked, path);
  }

  /** A key may itself hold dots, as flat formats write them, so each way to split the path is tried. */
  #memberAt(value: unknown, path: string): unknown {
    if (typeof value !== "object" || value === null) return undefined;
    const object = value as JsonObject;
    if (Object.hasOwn(object, path)) return object[path];
    for (let dot = path.indexOf("."); dot !== -1; dot = path.indexOf(".", dot + 1)) {
      const key = path.slice(0, dot);
      const found = Object.hasOwn(object, key) ? this.#valueAt(object[key], path.slice(dot + 1)) : undefined;
      if (found !== undefined) return found;
    }
    return undefined;
  }
}
