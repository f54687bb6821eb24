/** With the space before it, each is one token in the common tokenisers. */
const WORDS =
  "time year people way day man thing world life hand part child eye place work week case point group fact water room money story month book job word side kind head house".split(
    " ",
  );

/** A prompt of about that many tokens. It is new each time, so that no cache stands in for the upstream. */
export function fillerOf(tokens: number): string {
  const words = Array.from({ length: tokens }, () => WORDS[Math.floor(Math.random() * WORDS.length)]);
  return `${words.join(" ")}\n\nReply with OK.`;
}
