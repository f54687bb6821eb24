const NUMBER = String.raw`\d[\d,]{0,12}`;

function pattern(source: string): RegExp {
  return new RegExp(source.replace("SIZE", `(${NUMBER})`).replaceAll("#", NUMBER), "i");
}

/** Wordings that give the size of the input. Those that split input from output come first. */
const SIZED = [
  String.raw`\(SIZE in (?:the messages|your prompt)`,
  String.raw`\(SIZE of text input`,
  "SIZE tokens from the input messages",
  "given: SIZE `?inputs`? tokens",
  "you passed SIZE input tokens",
  "resulted in SIZE tokens",
  "(?:prompt|input) is too long: SIZE",
  String.raw`exceed context limit: SIZE \+`,
  String.raw`input token count (?:\(|is )SIZE`,
  "you requested (?:about )?SIZE tokens",
  "(?:prompt contains|request has|request contains) (?:at least )?SIZE (?:input )?tokens",
  String.raw`token limit: # \(requested: SIZE\)`,
  "prompt token count of SIZE exceeds",
  String.raw`(?:request|input|prompt)(?: length)? \(?(?:length )?SIZE(?: tokens)?\)? (?:exceeds|is longer|is larger)`,
  "current length is SIZE while limit",
  "must have less than # tokens. given: SIZE",
  "trying to keep the first SIZE tokens",
].map(pattern);

/** In a message, or as an error's code, type or class. */
const OVERFLOW = pattern(
  [
    "maximum (?:context|prompt) (?:length|limit)",
    "context.?(?:length|window|size).?(?:has been |was |is )?exceed",
    "context.?overflow",
    "exceed(?:s|ed)?.(?:the |this )?(?:model'?s |available |max |maximum )?context.(?:length|window|size|limit)",
    "(?:longer|larger|greater) than the (?:model'?s |max |maximum )?(?:context|model length)",
    "input tokens exceed",
    "(?:prompt|input).(?:is )?too.long",
    "exceeds the maximum number of tokens",
    String.raw`input length \(?#(?: tokens)?\)? exceeds`,
    "input token count is # but model only supports",
    "exceeded model token limit",
    "prompt token count of # exceeds",
    "max_prompt_tokens_exceeded",
    "too many tokens: (?:size limit|total number)",
    "too.many.(?:input|prompt).tokens",
    "length of all messages is too long",
    "reduce the length of the messages",
    "range of input length should be",
    "prompt exceeds max length",
    String.raw`inputs.? tokens \+ .?max_new_tokens.? must be`,
    "inputs.? must have less than # tokens",
    "when context the overflows",
  ].join("|"),
);

/** A limit on tokens over time, or on an account, is often worded like a full window. */
const RATE_LIMIT =
  /rate.?limit|too.?many.?requests|throttl|quota|resource.?exhausted|tokens.per.(?:min|hour|day)|\bTP[MD]\b/i;

export function isRateLimit(wording: string): boolean {
  return RATE_LIMIT.test(wording);
}

/** Whether an error says that the input does not fit the model's window. */
export function isOverflow(wording: string): boolean {
  return OVERFLOW.test(wording) && !isRateLimit(wording);
}

/** The size of the input, where an overflow's message gives it. */
export function statedSize(message: string): number | undefined {
  for (const wording of SIZED) {
    const size = Number(wording.exec(message)?.[1]?.replaceAll(",", ""));
    if (size < 2 ** 31) return size;
  }
  return undefined;
}
