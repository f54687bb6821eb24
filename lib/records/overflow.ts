const NUMBER = String.raw`\d[\d,]{0,12}`;

function pattern(source: string): RegExp {
  return new RegExp(source.replace("SIZE", `(${NUMBER})`).replaceAll("#", NUMBER), "i");
}

/** Wordings that give the size of the input. Those that split input from output come first. */
const SIZED = [
  String.raw`\(SIZE in (?:the messages|your prompt)`,
  String.raw`\(SIZE of text input`,
  "resulted in SIZE tokens",
  "prompt is too long: SIZE tokens",
  String.raw`exceed context limit: SIZE \+`,
  String.raw`input token count \(SIZE\) exceeds`,
  "you requested (?:about )?SIZE tokens",
  "(?:prompt contains|request has|request contains) (?:at least )?SIZE (?:input )?tokens",
  String.raw`token limit: # \(requested: SIZE\)`,
  "prompt token count of SIZE exceeds",
  String.raw`(?:request|input length) \(SIZE tokens\) exceeds`,
].map(pattern);

const OVERFLOW = pattern(
  [
    "maximum (?:context|prompt) length",
    "context.?(?:length|window).?exceed",
    "exceed(?:s|ed)? (?:the )?(?:available |max )?context",
    "input tokens exceed",
    "(?:prompt|input) (?:is )?too long",
    "prompt is longer than the context",
    "exceeds the maximum number of tokens",
    "exceeded model token limit",
    "prompt token count of # exceeds",
    "too many tokens: size limit",
    "length of all messages is too long",
  ].join("|"),
);

export function isOverflow(message: string): boolean {
  return OVERFLOW.test(message);
}

/** For a context-overflow error, the input size that was refused: the turn's own count, else the message's. */
export function rejectedSize(message: string, inputTokens: number | undefined): number | undefined {
  if (!isOverflow(message)) return undefined;
  // Failed calls are often logged with zero usage, which says nothing about their size.
  if (inputTokens) return inputTokens;
  for (const wording of SIZED) {
    const size = Number(wording.exec(message)?.[1]?.replaceAll(",", ""));
    if (size < 2 ** 31) return size;
  }
  return undefined;
}
