import { LARGEST_COUNT } from "@/lib/records/values";
import { type Found, splitWords } from "./entry-values";

/** What a number seems to count, going by its name. A `part` is one that no field takes, such as audio. */
export type CountKind = keyof typeof KINDS | "cacheWrite" | "cacheWrite1h" | "cacheRead" | "uncachedInput" | "unknown";

const words = (text: string): ReadonlySet<string> => new Set(text.split(" "));

const TOKENS = words("tokens tok toks tkn tkns ntok ntokens");
const AMOUNTS = words("count counts num n cnt used usage");
const CACHE = words("cache cached caching");
const WRITES = words("write writes written creation created create stored");
const UNCACHED = words("uncached noncached miss fresh no non new");

/** In the order in which they are tried. */
const KINDS = {
  part: words("audio image images video tool tools system accepted rejected prediction text 5m"),
  reasoning: words("reasoning reason thinking think thought thoughts"),
  input: words("in input inputs inp prompt request req sent evaluated ingress up"),
  output: words(
    "out output outputs completion response resp reply answer generated gen new received predicted candidates eval egress down",
  ),
  total: words("total sum all"),
};

/** Caps, rates, times, prices and running totals have token-like names too, on a number or on what holds it. */
const NO_COUNTS = words(
  "max maximum min limit limits ratelimit cap budget quota remaining left available balance window threshold reserved " +
    "price prices pricing rate rates per cumulative lifetime config settings options headers error logprobs",
);
const NO_COUNT = words(
  "ms s sec secs seconds time latency duration first speed id ids index idx expires expiry ttl at bytes chars characters " +
    "words pct percent ratio before after saved access auth refresh csrf session cost costs usd",
);

/** Words that can hold nothing private, so that a key made only of them is safe wherever it stands. */
const PLAIN_WORDS = new Set([
  ...[TOKENS, AMOUNTS, CACHE, WRITES, UNCACHED, ...Object.values(KINDS)].flatMap((set) => [...set]),
  ...words("token read reads hit hits 1h details meter metrics stats meta metadata data info llm model billed units"),
  ...words("0 1 body result context cost usd price spend message"),
]);

export function isPlainKey(key: string): boolean {
  return key.length <= 64 && splitWords(key).every((word) => PLAIN_WORDS.has(word));
}

const hasAny = (names: readonly string[], set: ReadonlySet<string>): boolean => names.some((name) => set.has(name));

function findKind(names: readonly string[]): CountKind | undefined {
  if (names.includes("uncached") || (hasAny(names, CACHE) && hasAny(names, UNCACHED))) return "uncachedInput";
  if (names.includes("1h")) return "cacheWrite1h";
  const kind = (Object.keys(KINDS) as (keyof typeof KINDS)[]).find((each) => hasAny(names, KINDS[each]));
  if (kind === "part" || !hasAny(names, CACHE)) return kind;
  return hasAny(names, WRITES) ? "cacheWrite" : "cacheRead";
}

/** A whole number, which logfmt and tables write as text. */
export function readWhole(value: unknown): number | undefined {
  const number = typeof value === "string" && /^\d{1,10}$/.test(value) ? Number(value) : value;
  return typeof number === "number" && Number.isInteger(number) && number >= 0 && number <= LARGEST_COUNT
    ? number
    : undefined;
}

export interface NamedCount {
  kind: CountKind;
  count: number;
  /** Its name, or that of what holds it, speaks of tokens or usage. A bare `out` does not. */
  isTokenLike: boolean;
}

/** What a value counts, or undefined if it is no number of tokens. */
export function nameCount({ key, value, parent }: Found): NamedCount | undefined {
  const count = readWhole(value);
  if (count === undefined) return undefined;
  const own = splitWords(key);
  if (hasAny(own, NO_COUNT) || hasAny(own, NO_COUNTS)) return undefined;
  for (let above = parent; above; above = above.parent) if (hasAny(splitWords(above.key), NO_COUNTS)) return undefined;

  const holder = splitWords(parent?.key ?? "");
  const near = [...own, ...holder, ...splitWords(parent?.parent?.key ?? "")];
  // In `cache.read` and `input.tokens` the holder says what is counted.
  const isBare = own.every((name) => TOKENS.has(name) || AMOUNTS.has(name) || name === "total" || name === "value");
  const kind = findKind(isBare || hasAny(holder, CACHE) ? [...own, ...holder] : own);
  // One `token` is a secret, unless another word says that it is counted.
  const saysTokens = hasAny(own, TOKENS) || (own.includes("token") && (kind !== undefined || hasAny(own, AMOUNTS)));
  if (kind === undefined)
    return saysTokens || hasAny(holder, TOKENS) ? { kind: "unknown", count, isTokenLike: true } : undefined;
  const isHeld = hasAny(near, TOKENS) || near.includes("token") || (near.includes("usage") && isPlainKey(key));
  if (!saysTokens && !isHeld && !isPlainKey(key)) return undefined;
  return { kind, count, isTokenLike: saysTokens || isHeld || own.includes("eval") };
}
