import { type CountKind, nameCount, readWhole } from "@/lib/formats/count-names";
import { INPUT_WITHOUT_CACHE, OUTPUT_WITHOUT_REASONING } from "@/lib/formats/count-targets";
import { type Found, splitWords } from "@/lib/formats/entry-values";
import { writeSafePath } from "@/lib/formats/private-keys";
import { COUNT_FIELDS } from "@/lib/formats/unread-counts";
import type { Draft } from "@/lib/records/fields";
import type { Guess } from "./field-guesses";

/** The names that mean a count even with no word about tokens. `response` could as well be a status. */
const BARE_NAME =
  /\b(?:in|out|input|output|prompt|completion|predicted|generated|sent|received|cache|cached|total|reasoning|thinking)\b/;
/** Only Anthropic's API has this name, and its input leaves the cache out. */
const ANTHROPIC_NAME = /^cache (?:read|creation) input tokens$/;

type Counts = Partial<Record<CountKind, Found>>;

const spell = (found: Found | undefined): string => splitWords(found?.key ?? "").join(" ");
const sizeOf = (found: Found | undefined): number => readWhole(found?.value) ?? 0;

/** The likeliest value for each kind of count. */
function findCounts(values: readonly Found[]): Counts {
  const [sure, bare]: [Counts, Counts] = [{}, {}];
  for (const found of values) {
    const named = nameCount(found);
    if (!named || writeSafePath(found) === undefined) continue;
    const name = spell(found);
    // A prompt is also called the context, and a lone count of tokens is their total.
    if (named.kind === "unknown" && /\bcontext\b/.test(name)) bare.input ??= found;
    else if (named.kind === "unknown" && /^tokens(?: used)?$/.test(name)) bare.total ??= found;
    else if (named.isTokenLike && !/\best/.test(name)) sure[named.kind] ??= found;
    else if (named.isTokenLike || BARE_NAME.test(name)) bare[named.kind] ??= found;
  }
  return { ...bare, ...sure };
}

/** Why the input must leave the cache out, and the output the reasoning, where the line shows that they do. */
function findLeftOut(counts: Counts): { cache?: string; reasoning?: string } {
  const [input, output] = [sizeOf(counts.input ?? counts.uncachedInput), sizeOf(counts.output)];
  const cache = sizeOf(counts.cacheRead) + sizeOf(counts.cacheWrite ?? counts.cacheWrite1h);
  const reasoning = sizeOf(counts.reasoning);
  const gap = counts.total ? sizeOf(counts.total) - input - output : undefined;
  const byTotal = (part: number): string | undefined =>
    part > 0 && (gap === part || gap === cache + reasoning) ? `${counts.total?.key} counts it on top` : undefined;
  const isAnthropic =
    gap === undefined && spell(counts.input) === "input tokens" && ANTHROPIC_NAME.test(spell(counts.cacheRead));
  const byName = !counts.input || isAnthropic ? "the names show it to be left out" : undefined;
  return {
    cache: cache > input ? "it is the larger count" : (byTotal(cache) ?? byName),
    reasoning: reasoning > output ? "it is the larger count" : byTotal(reasoning),
  };
}

/** The counts that `draft` lacks. One that it has comes again only to say that it leaves a part out. */
export function guessCounts(values: readonly Found[], draft: Draft): Guess[] {
  const counts = findCounts(values);
  const { cache, reasoning } = findLeftOut(counts);
  const guesses: Guess[] = [];
  for (const kind of Object.keys(COUNT_FIELDS) as CountKind[]) {
    const [found, field] = [counts[kind], COUNT_FIELDS[kind]];
    if (!found || !field || (kind === "uncachedInput" && counts.input)) continue;
    const isUnread = draft[field] === undefined;
    const mayChange = isUnread || readWhole(draft[field]) === sizeOf(found);
    if (field === "input_tokens" && cache && mayChange && (isUnread || counts.cacheRead || counts.cacheWrite)) {
      guesses.push({ found, to: INPUT_WITHOUT_CACHE, note: `The cache is added, since ${cache}.` });
    } else if (field === "output_tokens" && reasoning && mayChange) {
      guesses.push({ found, to: OUTPUT_WITHOUT_REASONING, note: `The reasoning is added, since ${reasoning}.` });
    } else if (isUnread) guesses.push({ found, to: field });
  }
  return guesses;
}
