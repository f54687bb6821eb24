import { MEDIA } from "@/lib/records/usage-parts";

/** What one call is charged: dollars per million tokens, and per thousand of anything else. */
export interface Rates {
  input: number;
  output: number;
  cache_read: number;
  cache_write: number;
  /** Null where none is known. Such writes are then charged as any other. */
  cache_write_1h: number | null;
  /** Under the names of a turn's `extra_usage`, and `requests` and `output_reasoning_tokens`. */
  extra_usage: Record<string, number>;
}

/** Numbers under the catalogue's names for what is counted, such as `input_tokens` or `web_searches`. */
export type ByUnit = Readonly<Record<string, number>>;

export const REQUESTS = "requests";
export const REASONING = "output_reasoning_tokens";
export const HOUR_WRITES = "cache_write_1h_tokens";

/** For each count that is a part of others, all of those. A part comes before its wholes. */
const WHOLES = new Map<string, readonly string[]>([
  ...MEDIA.map((medium): [string, string[]] => [
    `cache_${medium}_read_tokens`,
    [`input_${medium}_tokens`, "cache_read_tokens", "input_tokens"],
  ]),
  [HOUR_WRITES, ["cache_write_tokens", "input_tokens"]],
  ...[...MEDIA.map((medium) => `input_${medium}_tokens`), "cache_read_tokens", "cache_write_tokens"].map(
    (part): [string, string[]] => [part, ["input_tokens"]],
  ),
  ...[...MEDIA, "citation", "reasoning"].map((kind): [string, string[]] => [
    `output_${kind}_tokens`,
    ["output_tokens"],
  ]),
  ["input_audio_seconds", ["audio_seconds"]],
  ["output_audio_seconds", ["audio_seconds"]],
  ["input_annotated_document_pages", ["input_document_pages"]],
]);

/**
 * With no rate of their own, these are fully priced as part of the input or output. Generated audio, images and video
 * are not among them, since they cost many times what text does.
 */
export const PRICED_WITHIN_WHOLE: readonly string[] = [
  ...["text", ...MEDIA].flatMap((medium) => [`input_${medium}_tokens`, `cache_${medium}_read_tokens`]),
  "input_tool_tokens",
  "cache_write_5m_tokens",
  "output_text_tokens",
  "output_citation_tokens",
  REASONING,
];

export function isTokens(unit: string): boolean {
  return unit.endsWith("_tokens");
}

/** Whether a rate can be set under this name in `extra_usage`. Tokens must be a known part of the input or output. */
export function isExtraUnit(unit: string): boolean {
  return !isTokens(unit) || (WHOLES.has(unit) && !/^cache_(read|write)/.test(unit));
}

/** How many of a unit its rate is for. */
export function rateIsPer(unit: string): number {
  return isTokens(unit) ? 1e6 : 1e3;
}

/** A cache rate that is not given is the input rate. Where caching is cheaper, any medium costs what cached text does. */
export function ratesFromUnits(listed: ByUnit): Rates {
  const { input_tokens: input = 0, output_tokens: output = 0, cache_read_tokens: cache_read = input } = listed;
  const extra_usage = Object.fromEntries(Object.entries(listed).filter(([unit]) => isExtraUnit(unit)));
  for (const medium of MEDIA) {
    const fresh = extra_usage[`input_${medium}_tokens`];
    if (fresh !== undefined) extra_usage[`cache_${medium}_read_tokens`] ??= cache_read < input ? cache_read : fresh;
  }
  const cache_write = listed.cache_write_tokens ?? input;
  return { input, output, cache_read, cache_write, cache_write_1h: listed[HOUR_WRITES] ?? null, extra_usage };
}

export function ratesByUnit({ input, output, cache_read, cache_write, cache_write_1h, extra_usage }: Rates): ByUnit {
  return {
    input_tokens: input,
    cache_read_tokens: cache_read,
    cache_write_tokens: cache_write,
    ...(cache_write_1h !== null && { [HOUR_WRITES]: cache_write_1h }),
    output_tokens: output,
    ...extra_usage,
  };
}

export interface Charge {
  unit: string;
  /** Less the parts that have a charge of their own. */
  count: number;
  rate: number;
  dollars: number;
}

/** One charge for each rate. Everything is charged once, at the rate of the narrowest count that it is in. */
export function itemise(counts: ByUnit, rates: Rates): Charge[] {
  const listed = ratesByUnit(rates);
  const left = new Map(Object.entries(counts));
  for (const [part, wholes] of WHOLES) {
    const count = part in listed ? (left.get(part) ?? 0) : 0;
    for (const whole of wholes) left.set(whole, (left.get(whole) ?? 0) - count);
  }
  return Object.entries(listed).map(([unit, rate]) => {
    const count = left.get(unit) ?? 0;
    return { unit, count, rate, dollars: (count * rate) / rateIsPer(unit) };
  });
}

export function dollarsFor(counts: ByUnit, rates: Rates): number {
  return itemise(counts, rates).reduce((total, { dollars }) => total + dollars, 0);
}

/** What one of a unit adds to a cost in which its wholes are already charged. With these, sums of turns can be priced. */
export function surcharge(unit: string, rates: Rates): number {
  return dollarsFor({ [unit]: 1 }, rates);
}
