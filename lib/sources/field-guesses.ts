import { isPlainKey, readWhole } from "@/lib/formats/count-names";
import { type Found, splitWords } from "@/lib/formats/entry-values";
import { stampOf } from "@/lib/formats/json";
import { isContentKey, listStepsInContent } from "@/lib/formats/private-keys";
import { type Draft, type Field, spellingOf } from "@/lib/records/fields";
import { stopKindOf } from "@/lib/records/stop-reasons";
import { toNumber } from "@/lib/records/unchecked";
import { serviceTier } from "@/lib/records/values";

/** A value, and the field that it seems to be. */
export interface Guess {
  found: Found;
  to: string;
  note?: string;
}

/** A test of a value's name, as its words with spaces between, and one of the value. */
type Sign = readonly [name: RegExp, fits: (value: unknown, found: Found) => boolean];

const KNOWN_MODEL =
  /^(?:[\w.-]+[/.:])*(?:gpt-|chatgpt-|o[134](?:-|$)|claude-|gemini-|gemma|(?:meta-)?llama-?\d|mi[sx]tral|codestral|deepseek|qwen|grok-|command-|nova-|kimi-|glm-|phi-?\d|sonar)[\w.:@/-]*$/i;
const SECRET = /^(?:(?:sk|pk|rk|gsk|xai|hf|tl|ghp)[-_]|AKIA|AIza|eyJ)/;
/** These reasons are no everyday words, so they show a stop reason under any name. */
const TELLING_REASON =
  /^(?:length|max_?(?:output_?)?tokens|end_?turn|tool[_-]?(?:calls|use)|stop_?sequence|content[_-]?filter)$/i;

const isOutsideContent = (found: Found): boolean => listStepsInContent(found).length === 0;

/** Only what passes this is proposed for a field that is stored as text: one word, in no prompt, and no key. */
function isName(value: unknown, found: Found): boolean {
  if (!isOutsideContent(found)) return false;
  return (
    Number.isSafeInteger(value) ||
    (typeof value === "string" && /^[\w.:/@+|-]{1,128}$/.test(value) && !SECRET.test(value))
  );
}

/** A bare word under `user` may be what the user said. */
const isId = (value: unknown, found: Found): boolean => isName(value, found) && /[\d@_-]/.test(String(value));
const isWord = (value: unknown, found: Found): boolean => isName(value, found) && typeof toNumber(value) === "string";
const isText = (value: unknown): value is string => typeof value === "string";
const isModel = (value: unknown, { key }: Found): boolean =>
  isText(value) && !isContentKey(key) && value.length <= 128 && KNOWN_MODEL.test(value);
const isReason = (value: unknown): boolean => isText(value) && stopKindOf(value) !== null;
const isTime = (value: unknown, found: Found): boolean =>
  (stampOf(value) ?? Number.NaN) < Date.UTC(2100, 0) && isOutsideContent(found);
const isSize = (value: unknown, found: Found): boolean => Boolean(readWhole(value)) && isOutsideContent(found);
const isStatus = (value: unknown, found: Found): boolean =>
  /^[1-5]\d\d$/.test(String(value)) && isOutsideContent(found);

function isAmount(value: unknown, found: Found): boolean {
  const amount = toNumber(value);
  return typeof amount === "number" && amount > 0 && listStepsInContent(found).every(({ key }) => isPlainKey(key));
}

/**
 * How each field shows itself, the surest sign first. A name is that of the holder, a slash, and the value's own,
 * as in `model info/model id`. With nothing before the slash, the value stands at the top of the line.
 */
const SIGNS: Partial<Record<Field, readonly Sign[]>> = {
  model: [
    [/\b(?:response|resolved|actual|served)[ /]model(?: id| name)?$/, isWord],
    [/\b(?:model|llm|engine|deployment)\b(?!.*\b(?:requested|fallback|default))/, isModel],
    [/[ /](?:model|llm|engine|deployment)(?: id| name| slug| used)?$|\b(?:model|llm)\/(?:id|name)$/, isWord],
    [/^(?!.*\b(?:message|msg|title|fallback|default)\b)/, isModel],
  ],
  provider: [[/[ /](?:provider|vendor)(?: id| name)?$|\bprovider\/(?:id|name)$|\bgen ai system$/, isWord]],
  stop_reason: [
    [
      /\b(?:finish|finished|stop|stopped|end|ended|done|halt|termination|completion|exit)(?: reasons?| cause| type| by)?(?:\/(?:0|reason|type|unified))?$/,
      isReason,
    ],
    [/\b(?:finish|stop|done)[ /]reason$/, isWord],
    [/[ /](?:reason|why|cause)$/, isReason],
    [
      /./,
      (value, found) => isText(value) && TELLING_REASON.test(value) && !isContentKey(found.key) && isName(value, found),
    ],
  ],
  ts: [
    [/\b(?:start|started|begin|began|created?|requested|sent)\b/, isTime],
    [/\/(?:.* )?(?:ts|t|time|timestamp|datetime|date|when|at|epoch|unix)\b/, isTime],
    [/./, (value, found) => isText(value) && /^\d{4}-\d\d-\d\d[T ]\d/.test(value) && isTime(value, found)],
  ],
  id: [
    [/\b(?:call|generation|gen|completion|response|invocation|inference)[ /](?:id|uuid)$/, isId],
    [/^\/(?:(?:event|log|record|message|msg) )?(?:id|uuid|guid)$/, isId],
  ],
  cost_usd: [
    [
      /\/(?:(?:total|call|llm|ai|response) )*(?:cost|spend|price)(?: total)?(?: in)? (?:usd|dollars)$|\b(?:cost|spend)\/(?:total )?usd$/,
      isAmount,
    ],
    [
      /^(?!.*\b(?:pric(?:es|ing)|rates?|budget|limits?|session|account)\/).*\/(?:(?:total|call|llm|ai|response|request|api|estimated|est|calculated|billed) )*(?:cost|spend|usd|dollars)(?: total)?$|\bcosts?\/total$/,
      isAmount,
    ],
  ],
  user: [
    [/\b(?:user|customer|cust)[ /](?:id|uuid)$|\/uid$/, isName],
    [/\/(?:end )?(?:user|customer)$/, isId],
  ],
  session: [
    [/\b(?:session|conversation|conv|thread|chat)[ /](?:id|uuid)$/, isName],
    [/\/(?:session|conversation)$/, isId],
  ],
  request_id: [[/\b(?:request|req|correlation)[ /]id$/, isId]],
  trace_id: [[/\btrace[ /]id$/, isId]],
  max_output_tokens: [
    [/\/(?:.* )?max (?:output |new |completion |out )?tokens(?: to sample)?$|\/num predict$/, isSize],
  ],
  context_window: [
    [/\/(?:.* )?(?:context (?:window|limit)|ctx window|num ctx|n ctx|max context)(?: size| tokens)?$/, isSize],
  ],
  ttft_ms: [[/\b(?:ttft|first token)\b.*\b(?:ms|millis)$|\bms\/(?:ttft|first token)$/, isAmount]],
  duration_ms: [
    [
      /\/(?:total |request |call |llm )?(?:duration|latency|elapsed|took|response time|time|total)(?: time)? (?:ms|millis|milliseconds)$|\/ms$/,
      isAmount,
    ],
  ],
  service_tier: [[/\/(?:service )?tier$/, (value) => serviceTier.safeParse(value).data !== undefined]],
  http_status: [[/\b(?:status|response)(?: code)?$|\bhttp[ /]code$/, isStatus]],
  error: [
    [
      /\/(?:err|error|exception)(?: message| msg)?$/,
      (value, found) => isText(value) && /\s/.test(value) && isOutsideContent(found),
    ],
  ],
  text: [
    [
      /\/(?:reply|answer|completion|output|response|(?:reply|answer|completion|output|response|generated) text)$|\b(?:reply|response|output)\/(?:text|content)$/,
      isText,
    ],
  ],
};

function spellName({ key, parent }: Found): string {
  const holder = parent?.key === "0" ? parent.parent : parent;
  const words = (text: string): string => splitWords(text).join(" ");
  return `${holder && !holder.carriesLine ? words(holder.key) : ""}/${words(key)}`;
}

/** The fields other than counts that `draft` lacks and the values seem to hold. No value is taken twice. */
export function guessFields(values: readonly Found[], draft: Draft): Guess[] {
  const scalars = values
    .filter(({ value }) => typeof value !== "object")
    // The time beside a carried line is the shipper's, which stands in anyway.
    .filter(({ key, parent }) => parent !== undefined || spellingOf(key)?.field !== "ts");
  const left = new Map(scalars.map((found) => [found, spellName(found)]));
  const guesses: Guess[] = [];
  for (const [to, signs] of Object.entries(SIGNS)) {
    if (draft[to as Field] !== undefined || (to === "text" && draft.text_length !== undefined)) continue;
    const [found] = signs.flatMap(
      ([name, fits]) => [...left].find(([each, spelt]) => name.test(spelt) && fits(each.value, each)) ?? [],
    );
    if (typeof found !== "object") continue;
    left.delete(found);
    guesses.push({ found, to, note: to === "text" ? "Only its length is kept." : undefined });
  }
  return guesses;
}
