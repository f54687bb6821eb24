import type { Entry } from "@/lib/formats/entries";
import type { Envelope } from "@/lib/formats/envelope";
import type { Reading } from "@/lib/formats/format";
import { stampOf } from "@/lib/formats/json";
import { findEssentialStructures, readNativeFields, withholdsCounts } from "@/lib/formats/native-fields";
import { holdsTotals } from "@/lib/formats/totals";
import { findSkippedCounts, findUnreadCounts, type UnreadCount } from "@/lib/formats/unread-counts";
import { findWrittenLine } from "@/lib/formats/written-line";
import { LOOKS_LIKE_BILLING, looksLikeBilling } from "@/lib/records/billing/look-alike";
import { isRefundWithoutCounts, readTurnRefund } from "@/lib/records/billing/read-billing";
import type { Draft } from "@/lib/records/fields";
import type { Piece } from "@/lib/records/pieces";
import { type LoggedType, namedType, Rejection, readRecord, typeOf } from "@/lib/records/read-record";
import { withSideCalls } from "@/lib/records/side-calls";
import type { StoredRecord } from "@/lib/records/types";
import { fillFrom } from "@/lib/records/unchecked";
import { EntryMapper, type Mappings } from "./entry-mapper";
import { MadeUpIds } from "./made-up-ids";
import { findService, otherService, type RequestContext } from "./read-context";
import { TotalReader } from "./total-reader";

/** A record, with what decides how its resends are known. */
export interface Arrival {
  record: StoredRecord;
  /** It has an id of its own but no time. */
  untimed: boolean;
  piece: Piece | undefined;
  /** Its id is made up, or a reader or mapping found it. An earlier release may have given it another. */
  idIsOurs: boolean;
}

type Decision =
  | { kind: "accepted"; arrivals: Arrival[]; unread?: UnreadCount[] }
  | { kind: "skipped"; reason: string; unread?: UnreadCount[] }
  | { kind: "rejected"; reason: string; field?: string; unread?: undefined };

/** What became of one entry. */
export type Verdict = Decision & {
  service: string;
  format: string;
  /** What was read from what, where a mapping could add to it. Both may hold a prompt. */
  read?: Drafted;
};

/** An entry with its fields, not yet checked. */
export interface Drafted {
  entry: Entry;
  draft: Draft;
  envelope: Envelope;
  /** What a format, or the response that a rule points at, made of it. */
  reading: Reading | undefined;
  isNative: boolean;
}

const NOT_A_RECORD = "has no field that marks a turn, such as stop_reason or output_tokens, and no known type";

function reject({ field, message }: Rejection): Decision {
  return { kind: "rejected", field, reason: message };
}

function decideWithoutFields({ broken }: Entry, reading: Reading | undefined): Decision {
  if (broken) return { kind: "rejected", reason: "the line inside is not valid JSON: it may be cut short" };
  return { kind: "skipped", reason: reading ? (reading.skipped ?? "") : "an ordinary log line" };
}

/** Turns one request's entries into checked records. */
export class EntryReader {
  readonly #ids = new MadeUpIds();
  readonly #mapper: EntryMapper;
  readonly #totals: TotalReader;

  constructor(
    private readonly context: RequestContext,
    mappings: Mappings,
  ) {
    this.#mapper = new EntryMapper(context, mappings);
    this.#totals = new TotalReader(context);
  }

  serviceOf(draft: Draft | undefined, envelope: Envelope): string {
    return findService(this.context, draft, envelope);
  }

  /** `ownReading` is what the entry's format made of it, if it has one. */
  read(entry: Entry, ownReading: Reading | undefined): Verdict {
    const { line, syntax, format } = entry;
    if (ownReading?.warning) this.context.warn(ownReading.warning);
    const own = typeof line === "string" ? undefined : ownReading ? ownReading.fields : readNativeFields(line);
    const mapped = this.#mapper.map(entry, own);
    const { draft = own, envelope = entry.envelope } = mapped ?? {};
    const reading = mapped?.reading ?? (draft === own ? ownReading : undefined);
    const service = findService(this.context, draft, envelope, reading?.assumed);
    const name = format?.name ?? (mapped ? `${syntax}, mapped` : syntax);
    if (mapped?.rejection) return { service, format: name, ...reject(mapped.rejection) };
    if (!draft || reading?.skipped) return { service, format: name, ...decideWithoutFields(entry, reading) };

    const isTyped = !reading && typeof draft.type === "string" && namedType(draft.type) !== null;
    const read = { entry, draft, envelope, reading, isNative: !format && !mapped };
    if (!isTyped && typeof line !== "string" && holdsTotals(line, draft)) {
      return this.#decideTotal(read, service, (draft.type ?? this.context.defaultType) === "daily_total");
    }
    return this.#decide(read, service, name);
  }

  #decideTotal(read: Drafted, service: string, isTyped: boolean): Verdict {
    const record = this.#totals.read(read, isTyped);
    read.draft.type = "daily_total";
    const about = { service, format: "totals", read };
    if (record instanceof Rejection) return { ...about, ...reject(record) };
    return { ...about, kind: "accepted", arrivals: [{ record, untimed: false, piece: undefined, idIsOurs: false }] };
  }

  #decide(read: Drafted, service: string, format: string): Verdict {
    const { entry, draft, envelope, reading } = read;
    const structures = reading || typeof entry.line === "string" ? undefined : findEssentialStructures(entry.line);
    draft.type ??= this.context.defaultType;
    const type = typeOf(draft) ?? (structures ? typeOf(fillFrom({ ...draft }, structures)) : null);
    if (type === null) {
      const isBilling = typeof entry.line !== "string" && looksLikeBilling(entry.line, draft, this.context.defaults);
      const reason = isBilling ? LOOKS_LIKE_BILLING : NOT_A_RECORD;
      if (isBilling)
        this.context.warn(`a line was skipped: it ${reason}. Add that to it, or ?type=billing to the address`);
      return { kind: "skipped", service, format, read, reason, unread: findSkippedCounts(entry) };
    }
    if (type === "daily_total") return this.#decideTotal(read, service, true);
    fillFrom(fillFrom(fillFrom(draft, this.context.defaults), envelope.fields), reading?.assumed);
    if (structures) fillFrom(draft, stampOf(envelope.ts) === undefined ? structures : { ...structures, ts: undefined });

    const arrivals: Arrival[] = [];
    for (const each of reading?.sideCalls?.length ? withSideCalls(draft, reading.sideCalls) : [draft]) {
      const arrival = this.#checkDraft(each, type, read);
      if (arrival instanceof Rejection) {
        const why = each.model === undefined && arrival.field === "model" ? reading?.whyNoModel : undefined;
        return { kind: "rejected", service, format, read, field: arrival.field, reason: why ?? arrival.message };
      }
      arrivals.push(arrival);
    }
    const unread = type === "turn" && !withholdsCounts(reading) ? findUnreadCounts(entry, draft) : undefined;
    return { kind: "accepted", service, format, read, arrivals, unread };
  }

  #checkDraft(draft: Draft, type: LoggedType, { entry, envelope, reading, isNative }: Drafted): Arrival | Rejection {
    const hasOwnTime = draft.ts !== undefined;
    // A shipper's time that cannot be read is no fault of the record.
    if (!hasOwnTime && stampOf(envelope.ts) !== undefined) draft.ts = envelope.ts;
    const record = readRecord(draft, type, this.context);
    if (record instanceof Rejection) return record;
    const { onlyService = record.service, defaults: query, defaultTags: queryTags } = this.context;
    if (record.service !== onlyService) return new Rejection("service", otherService(onlyService));
    const untimed = !hasOwnTime && record.id !== "";
    const piece = reading?.piece;
    const billing = record.type === "turn" && !piece ? readTurnRefund(record) : record;
    if (billing?.type === "billing") return { record: billing, untimed, piece: undefined, idIsOurs: false };
    if (record.id !== "") {
      const addsToTurn = record.type === "turn" && isRefundWithoutCounts(record);
      return {
        record,
        untimed,
        piece: piece ?? (addsToTurn ? { sameTime: hasOwnTime } : undefined),
        idIsOurs: !isNative,
      };
    }
    // Nothing here depends on a mapping but the time, and that not on how it was spelt.
    const surroundings = { query, queryTags, shipper: entry.envelope.fields, ts: record.ts, writtenTs: draft.ts };
    record.id = draft.ts === undefined ? this.#ids.unique() : this.#ids.fromLine(findWrittenLine(entry), surroundings);
    return { record, untimed: false, piece: piece?.within === undefined ? undefined : piece, idIsOurs: true };
  }
}
