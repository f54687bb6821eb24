import { stripVTControlCharacters } from "node:util";
import { draftOf } from "@/lib/records/fields";
import { typeOf } from "@/lib/records/read-record";
import { isJsonObject, type JsonObject } from "@/lib/records/types";
import { hermesLogLine } from "./agents/hermes";
import { writtenAs } from "./as-written";
import { around, carryingKey, type Envelope, withMetadata, withoutShipperTime, withServiceName } from "./envelope";
import { withNestedTags } from "./flat";
import type { Format } from "./format";
import { unquoted } from "./json";
import { leadingTime, parseLogfmt } from "./logfmt";
import { exportedBy } from "./otlp/export";
import { formatOf, SPAN } from "./recognise";

/** A shipper's envelope around Docker's around the line is as deep as real logs go. */
const MOST_LAYERS = 4;

/** What Kubernetes writes in front of each line of a container's log. */
const CONTAINER_PREFIX = /^(\d{4}-\d\d-\d\dT\S+) std(?:out|err) [FP] /;

/** An object that carries a line under one of its keys. */
export interface Layer {
  object: JsonObject;
  key: string;
  /** What is said about the object itself. */
  envelope: Envelope;
  /** A shipper copied the line's fields out beside it. */
  isCopy: boolean;
}

/** One line as its program wrote it, out of whatever carried it. */
export interface Entry {
  /** Text that has no fields stays a string. */
  line: JsonObject | string;
  /** How the fields were written, such as `JSON` or `logfmt`. */
  syntax: string;
  /** Undefined for a native record or an ordinary log line. */
  format?: Format;
  envelope: Envelope;
  /** What carried it, from the outside in. */
  layers?: readonly Layer[];
  /** It began like a JSON object and was none. */
  broken?: boolean;
}

/** Whether an entry needs no mapping to be read. */
export function holdsRecord({ line, format }: Entry): boolean {
  return typeof line !== "string" && (format !== undefined || typeOf(draftOf(line)) !== null);
}

/** Takes lines out of OTLP exports and shippers' envelopes. Mappings have no say here, so that ids outlast them. */
export class Unwrapper {
  *entriesOfExport(body: JsonObject): Generator<Entry> {
    for (const { value, isSpan, envelope } of exportedBy(body)) {
      if (isSpan) yield { line: value as JsonObject, syntax: "OTLP", format: SPAN, envelope };
      else yield this.entryOf(value, envelope, "OTLP");
    }
  }

  entryOf(value: unknown, envelope: Envelope, syntax = "JSON", layer = 0): Entry {
    if (typeof value === "string") return this.#entryOfText(value.trim(), envelope, layer);
    if (!isJsonObject(value)) return { line: "", syntax, envelope };
    const format = formatOf(value);
    const said = withMetadata(value, envelope);
    const isBare = format !== undefined && value.response === undefined;
    const line = withoutShipperTime(value);
    const own = { line, syntax, format, envelope: isBare ? said : withServiceName(value, said) };
    const key = format || layer >= MOST_LAYERS ? undefined : carryingKey(value);
    if (key === undefined || !mayHoldFields(value[key])) return own;

    const inner = this.entryOf(value[key], around(value, envelope), "JSON", layer + 1);
    const isCopy = isLiftedFrom(inner, value);
    // A shipper that lifts the fields out keeps the line too. Otherwise a record's message is only its text.
    const isInside = holdsRecord(own) ? isCopy && holdsRecord(inner) : typeof inner.line !== "string" || inner.broken;
    if (!isInside) return own;
    const carrier = { object: line, key, envelope: own.envelope, isCopy };
    inner.layers = inner.layers ? [carrier, ...inner.layers] : [carrier];
    return inner;
  }

  #entryOfText(text: string, envelope: Envelope, layer: number): Entry {
    if (text.startsWith("{")) {
      const value = unquoted(text);
      if (value !== undefined) return this.entryOf(value, envelope, "JSON", layer);
      return { line: text, syntax: "JSON", envelope, broken: /^\{\s*"/.test(text) };
    }
    const prefix = layer < MOST_LAYERS ? CONTAINER_PREFIX.exec(text) : null;
    if (prefix) return this.#entryOfText(text.slice(prefix[0].length), { ...envelope, ts: prefix[1] }, layer + 1);
    const call = text.includes("API call #") ? hermesLogLine(text) : undefined;
    if (call) return { line: writtenAs(call, text), syntax: "Hermes Agent", envelope };
    const plain = text.includes("\x1b") ? stripVTControlCharacters(text) : text;
    const pairs = parseLogfmt(plain);
    if (!pairs) return { line: text, syntax: "text", envelope };
    const ts = leadingTime(plain);
    return this.entryOf(withNestedTags(pairs), ts ? { ...envelope, ts } : envelope, "logfmt", layer + 1);
  }
}

function mayHoldFields(carried: unknown): boolean {
  return typeof carried === "string" ? carried.includes("{") || carried.includes("=") : isJsonObject(carried);
}

function isLiftedFrom({ line }: Entry, outer: JsonObject): boolean {
  return typeof line !== "string" && Object.keys(line).every((key) => key in outer || key === "time");
}
