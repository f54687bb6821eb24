import type { Tag } from "@/lib/records/types";
import { ByteWriter } from "./byte-writer";

export interface Column {
  name: string;
  type: string;
}

/** Writes one column. An undefined value is NULL, "" or no pairs, as the type allows. */
type Encoder = (out: ByteWriter, values: never[]) => void;

const DICTIONARY_VERSION = 1;
const UINT32_INDEXES_WITH_OWN_DICTIONARY = 0x602;

function strings(out: ByteWriter, values: readonly (string | undefined)[]): void {
  for (let row = 0; row < values.length; row++) out.string(values[row] ?? "");
}

function plain(Numbers: Uint8ArrayConstructor | Uint32ArrayConstructor): Encoder {
  return (out, values: (number | boolean | undefined)[]) => {
    const numbers = new Numbers(values.length);
    for (let row = 0; row < values.length; row++) if (values[row]) numbers[row] = Number(values[row]);
    out.array(numbers);
  };
}

function uint64s(out: ByteWriter, values: readonly number[]): void {
  const halves = new Uint32Array(2 * values.length);
  values.forEach((value, row) => {
    halves[2 * row] = value;
    halves[2 * row + 1] = value / 2 ** 32;
  });
  out.array(halves);
}

function nullable(Numbers: Uint32ArrayConstructor | Float64ArrayConstructor): Encoder {
  return (out, values: (number | undefined)[]) => {
    const nulls = new Uint8Array(values.length);
    const numbers = new Numbers(values.length);
    for (let row = 0; row < values.length; row++) {
      const value = values[row];
      if (value === undefined) nulls[row] = 1;
      else numbers[row] = value;
    }
    out.array(nulls);
    out.array(numbers);
  };
}

function dictionary(out: ByteWriter, values: readonly (string | undefined)[]): void {
  if (values.length === 0) return;
  const positions = new Map([["", 0]]);
  const indexes = new Uint32Array(values.length);
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (value === undefined) continue;
    let position = positions.get(value);
    if (position === undefined) {
      position = positions.size;
      positions.set(value, position);
    }
    indexes[row] = position;
  }
  out.uint64(UINT32_INDEXES_WITH_OWN_DICTIONARY);
  out.uint64(positions.size);
  strings(out, [...positions.keys()]);
  out.uint64(values.length);
  out.array(indexes);
}

function pairs(out: ByteWriter, values: readonly (readonly Tag[] | undefined)[]): void {
  const names: string[] = [];
  const texts: string[] = [];
  const ends = values.map((tags) => {
    for (const tag of tags ?? []) {
      names.push(tag[0]);
      texts.push(tag[1]);
    }
    return names.length;
  });
  out.uint64(DICTIONARY_VERSION);
  out.uint64(DICTIONARY_VERSION);
  uint64s(out, ends);
  dictionary(out, names);
  dictionary(out, texts);
}

function namedCounts(out: ByteWriter, values: readonly (Record<string, number> | undefined)[]): void {
  const names: string[] = [];
  const counts: number[] = [];
  const ends = values.map((named) => {
    for (const name in named) {
      names.push(name);
      counts.push(named[name] ?? 0);
    }
    return names.length;
  });
  out.uint64(DICTIONARY_VERSION);
  uint64s(out, ends);
  dictionary(out, names);
  out.array(new Uint32Array(counts));
}

const ENCODERS: Record<string, Encoder> = {
  String: strings,
  Bool: plain(Uint8Array),
  UInt32: plain(Uint32Array),
  UInt64: uint64s,
  "DateTime64(3, 'UTC')": uint64s,
  "Nullable(UInt32)": nullable(Uint32Array),
  "Nullable(Float64)": nullable(Float64Array),
  "LowCardinality(String)": (out, values) => {
    out.uint64(DICTIONARY_VERSION);
    dictionary(out, values);
  },
  "Map(LowCardinality(String), LowCardinality(String))": pairs,
  "Map(LowCardinality(String), UInt32)": namedCounts,
};

/** One block of ClickHouse's Native format, which the engine loads without parsing. */
export function nativeBlock(
  columns: readonly Column[],
  rows: number,
  valuesOf: (name: string, index: number) => unknown[],
): Uint8Array {
  const out = new ByteWriter(4096 + 320 * rows);
  out.varint(columns.length);
  out.varint(rows);
  for (const [index, { name, type }] of columns.entries()) {
    const encode = ENCODERS[type];
    if (!encode) throw new RangeError(`No encoder for ${name} of type ${type}`);
    out.string(name);
    out.string(type);
    encode(out, valuesOf(name, index) as never[]);
  }
  return out.finish();
}
