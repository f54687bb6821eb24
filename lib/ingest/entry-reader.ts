import type { Entry } from "@/lib/formats/entries";
import type { Envelope } from "@/lib/formats/envelope";
import type { Reading } from "@/lib/formats/format";
import { objectOf, stampOf } from "@/lib/formats/json";
import { applyMapping, type MappingRule } from "@/lib/formats/mapping";
import { type Draft, draftOf, type Field, fillFrom } from "@/lib/records/fields";
import type { Piece } from "@/lib/records/pieces";
import { Rejection, readRecord, typeOf } from "@/lib/records/read-record";
import { DEFAULT_SERVICE, type JsonObject, type RecordType, type StoredRecord } from "@/lib/records/types";
import { fitsName } from "@/lib/records/values";
import { MadeUpIds } from "./made-up-ids";
import { otherService, type RequestContext } from "./read-context";

export type Mappings = ReadonlyMap<string, readonly MappingRule[]>;

/** A record, with what decides how its resends are known. */
export interface Arrival {
  record: StoredRecord;
  /** It has an id of its own but no time. */
  untimed: boolean;
  piece: Piece | undefined;
  /** Its id is made up, or a reader or mapping found it. An earlier release may have given it another. */
  idIsOurs: boolean;
}

/** What became of one entry. */
export type Verdict = { service: string; format: string } & (
  | { kind: "accepted"; arrivals: Arrival[] }
  | { kind: "skipped"; reason: string }
  | { kind: "rejected"; reason: string; field?: string }
);

/** Where a draft came from. */
interface Origin {
  line: JsonObject;
  envelope: Envelope;
  piece: Piece | undefined;
  isNative: boolean;
}

/** What a side call shares with the call that it served. */
const SHARED: readonly Field[] = [
  ...(["ts", "service", "env", "instance", "route", "version", "provider", "model"] as const),
  ...(["session", "user", "trace_id", "request_id", "attempt", "billing", "context_window", "tags"] as const),
  "service_tier",
];

const NOT_A_RECORD = "has no field that marks a turn, such as stop_reason or output_tokens, and no known type";

/** Turns one request's entries into checked records. */
export class EntryReader {
  readonly #ids = new MadeUpIds();

  constructor(
    private readonly context: RequestContext,
    private readonly mappings: Mappings,
  ) {}

  /** Whose line it is, so far as that is known before reading it. */
  serviceOf(draft: Draft | undefined, envelope: Envelope): string {
    if (this.context.onlyService !== undefined) return this.context.onlyService;
    const service = draft?.service ?? this.context.defaults.service ?? envelope.fields.service;
    if (typeof service === "number") return String(service);
    return typeof service === "string" && fitsName(service) ? service : DEFAULT_SERVICE;
  }

  isRecord(line: JsonObject, envelope: Envelope): boolean {
    const draft = draftOf(line);
    this.#map(draft, line, envelope);
    return typeOf(draft) !== null;
  }

  /** `reading` is what the entry's format made of it, if it has one. */
  read({ line, syntax, format, envelope, broken }: Entry, reading: Reading | undefined): Verdict {
    if (typeof line === "string") {
      const origin = { service: this.serviceOf(undefined, envelope), format: syntax };
      if (broken)
        return { ...origin, kind: "rejected", reason: "the line inside is not valid JSON: it may be cut short" };
      return { ...origin, kind: "skipped", reason: "an ordinary log line" };
    }
    if (reading?.warning) this.context.warn(reading.warning);
    const draft = reading ? reading.fields : draftOf(line);
    const isMapped = draft !== undefined && this.#map(draft, line, envelope);
    const service = this.serviceOf(draft, envelope);
    const name = format?.name ?? (isMapped ? `${syntax}, mapped` : syntax);
    if (!draft) return { service, format: name, kind: "skipped", reason: reading?.skipped ?? "" };

    draft.type ??= this.context.defaultType;
    const type = typeOf(draft);
    if (type === null) return { service, format: name, kind: "skipped", reason: NOT_A_RECORD };
    fillFrom(fillFrom(draft, this.context.defaults), envelope.fields);
    const arrivals: Arrival[] = [];
    const origin = { line, envelope, piece: reading?.piece, isNative: !format && !isMapped };
    for (const each of reading?.sideCalls?.length ? withSideCalls(draft, reading.sideCalls) : [draft]) {
      const arrival = this.#arrivalOf(each, type, origin);
      if (arrival instanceof Rejection) {
        const why = each.model === undefined && arrival.field === "model" ? reading?.whyNoModel : undefined;
        return { service, format: name, kind: "rejected", field: arrival.field, reason: why ?? arrival.message };
      }
      arrivals.push(arrival);
    }
    return { service, format: name, kind: "accepted", arrivals };
  }

  /** A mapping is the user's own word on their line, so it outranks all else. */
  #map(draft: Draft, line: JsonObject, envelope: Envelope): boolean {
    const rules = this.mappings.size === 0 ? undefined : this.mappings.get(this.serviceOf(draft, envelope));
    const mapped = rules && applyMapping(rules, line);
    if (!mapped) return false;
    const tags = mapped.tags && { ...objectOf(draft.tags), ...objectOf(mapped.tags) };
    if (mapped.text !== undefined) draft.text_length = undefined;
    Object.assign(draft, mapped, tags && { tags });
    return true;
  }

  #arrivalOf(draft: Draft, type: RecordType, { line, envelope, piece, isNative }: Origin): Arrival | Rejection {
    const hasOwnTime = draft.ts !== undefined;
    // A shipper's time that cannot be read is no fault of the record.
    if (!hasOwnTime && stampOf(envelope.ts) !== undefined) draft.ts = envelope.ts;
    const record = readRecord(draft, type, this.context);
    if (record instanceof Rejection) return record;
    const { onlyService = record.service, defaults: query, defaultTags: queryTags } = this.context;
    if (record.service !== onlyService) return new Rejection("service", otherService(onlyService));
    if (record.id !== "") return { record, untimed: !hasOwnTime, piece, idIsOurs: !isNative };
    const { ts } = draft;
    record.id =
      ts === undefined
        ? this.#ids.unique()
        : this.#ids.fromLine(line, { query, queryTags, shipper: envelope.fields, ts });
    return { record, untimed: false, piece: piece?.within === undefined ? undefined : piece, idIsOurs: true };
  }
}

function withSideCalls(call: Draft, sideCalls: readonly Draft[]): Draft[] {
  const sides = sideCalls.map((side, index) => {
    const draft = fillFrom(draftOf({}), side);
    for (const field of SHARED) draft[field] ??= call[field];
    if (typeof call.id === "string" || typeof call.id === "number") draft.id ??= `${call.id}#${index + 1}`;
    return draft;
  });
  return [call, ...sides];
}
