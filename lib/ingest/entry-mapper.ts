import { addMapped, applyRules } from "@/lib/formats/apply-mapping";
import { type Entry, holdsRecord, type Layer } from "@/lib/formats/entries";
import type { Envelope } from "@/lib/formats/envelope";
import type { Reading } from "@/lib/formats/format";
import { objectOf } from "@/lib/formats/json";
import type { MappingRule } from "@/lib/formats/mapping";
import { readNativeFields } from "@/lib/formats/native-fields";
import { PathFinder } from "@/lib/formats/paths";
import type { Draft } from "@/lib/records/fields";
import { Rejection, typeOf } from "@/lib/records/read-record";
import { DEFAULT_SERVICE, isJsonObject, type JsonObject } from "@/lib/records/types";
import { fillFrom } from "@/lib/records/unchecked";
import { findService, type RequestContext } from "./read-context";

export type Mappings = ReadonlyMap<string, readonly MappingRule[]>;

/** An entry to which at least one rule applied. */
export interface MappedEntry {
  draft: Draft;
  envelope: Envelope;
  /** Of the response that a rule points at. */
  reading?: Reading;
  /** The line cannot be stored. */
  rejection?: Rejection;
}

const leadsInto = (key: string, { from }: MappingRule): boolean => from.startsWith(`${key}.`);

/** Applies each service's mapping to one request's entries. */
export class EntryMapper {
  constructor(
    private readonly context: RequestContext,
    private readonly mappings: Mappings,
  ) {}

  /** `draft` is what was read from the line without a mapping. Undefined where no rule applies. */
  map(entry: Entry, draft: Draft | undefined): MappedEntry | undefined {
    if (this.mappings.size === 0) return undefined;
    for (const [level, layer] of entry.layers?.entries() ?? []) {
      const mapped = this.#mapLayer(entry, level, layer, draft);
      if (mapped) return mapped;
    }
    return draft && this.#mapLine(entry, draft);
  }

  #findRules(line: JsonObject, draft: Draft, envelope: Envelope): readonly MappingRule[] | undefined {
    const rules = this.mappings.get(findService(this.context, draft, envelope));
    if (rules || !isJsonObject(line.service)) return rules;
    // The default service's mapping can say where in that structure the name is.
    const fallback = this.mappings.get(DEFAULT_SERVICE);
    return fallback?.some(({ to }) => to === "service") ? fallback : undefined;
  }

  #mapLine(entry: Entry, draft: Draft): MappedEntry | undefined {
    const line = objectOf(entry.line);
    const rules = this.#findRules(line, draft, entry.envelope);
    if (!rules) return undefined;
    const finder = new PathFinder(entry);
    return applyTo(entry, { draft, envelope: entry.envelope }, rules, (path) => finder.find(path));
  }

  /** The rules may show that what looked like an envelope is the record, and its message only a part of it. */
  #mapLayer(entry: Entry, level: number, layer: Layer, inner: Draft | undefined): MappedEntry | undefined {
    const { object, key, envelope, isCopy } = layer;
    const draft = readNativeFields(object);
    const rules = this.#findRules(object, draft, envelope);
    if (!rules) return undefined;
    const alone = new PathFinder({ line: object });
    // Text that holds a whole line was put there by a shipper, so paths into it say nothing of the object around it.
    const isOwn = (rule: MappingRule): boolean =>
      rule.to === "response"
        ? rule.from !== key && !leadsInto(key, rule)
        : isJsonObject(object[key]) || !leadsInto(key, rule);
    const own = applyTo(entry, { draft: { ...draft }, envelope }, rules.filter(isOwn), (path) => alone.find(path));
    if (!this.#isRecord(own)) return undefined;
    if (isCopy && inner && (holdsRecord(entry) || this.#isRecord(this.#mapLine(entry, { ...inner })))) return undefined;
    if (!rules.some((rule) => leadsInto(key, rule))) return own;

    const finder = new PathFinder(entry);
    const find = (path: string): unknown => alone.find(path) ?? finder.findFrom(level, path) ?? finder.find(path);
    return applyTo(entry, { draft: fillFrom(draft, { ...inner, service: undefined }), envelope }, rules, find);
  }

  #isRecord(mapped: MappedEntry | undefined): boolean {
    const type = mapped ? typeOf(mapped.draft) : null;
    if (!mapped || type !== "turn") return type !== null;
    return (mapped.draft.model ?? this.context.defaults.model ?? mapped.envelope.fields.model) !== undefined;
  }
}

function applyTo(
  entry: Entry,
  result: MappedEntry,
  rules: readonly MappingRule[],
  find: (path: string) => unknown,
): MappedEntry | undefined {
  const { draft, envelope } = result;
  const mapped = applyRules(rules, objectOf(entry.line), find);
  if (mapped === undefined) return undefined;
  if (mapped instanceof Rejection) return { ...result, rejection: mapped };
  const response = mapped.response?.fields;
  // A line that is stored even without the rule keeps its id and time, so that sending it again replaces its turn.
  if (response && (draft.ts ?? envelope.ts) !== undefined && typeOf(draft) !== null && draft.model !== undefined) {
    response.id = response.ts = undefined;
    mapped.response = { ...mapped.response, piece: undefined };
  }
  result.reading = addMapped(draft, mapped);
  if (!response && typeOf(draft) === null) result.rejection = mapped.problem;
  return result;
}
