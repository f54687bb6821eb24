const OPEN = "<think>";
const CLOSE = "</think>";

/** Code points of visible reply: without `<think>` blocks, even one that was cut before it closed, and trimmed. */
export function visibleLength(reply: string): number {
  let visible = "";
  let position = 0;
  for (let open = reply.indexOf(OPEN); open !== -1; open = reply.indexOf(OPEN, position)) {
    visible += reply.slice(position, open);
    const close = reply.indexOf(CLOSE, open);
    position = close === -1 ? reply.length : close + CLOSE.length;
  }
  return codePoints((visible + reply.slice(position)).trim());
}

export function codePoints(text: string): number {
  const pairs = /[\ud800-\udbff][\udc00-\udfff]/g;
  let length = text.length;
  while (pairs.test(text)) length--;
  return length;
}
