import { isJsonObject, type JsonObject } from "@/lib/records/types";

/** In every API, what people and models wrote is in strings under these keys. */
const TEXT_KEYS = new Set(["content", "text", "input", "prompt", "system", "instructions", "output", "arguments"]);

/** A shorter run of a long text may be in an error's own wording by chance, as may a whole text under `SHORTEST_TEXT`. */
const SHORTEST_RUN = 24;
const SHORTEST_TEXT = 6;
/** Every run of `SHORTEST_RUN` holds a whole block, so only the blocks need to be searched for. */
const BLOCK = SHORTEST_RUN / 2;
const MOST_TRIES = 50;

function listTexts(request: JsonObject): string[] {
  const texts: string[] = [];
  const unread: [key: string, value: unknown][] = [["", request]];
  for (const [key, value] of unread) {
    if (typeof value === "string" && TEXT_KEYS.has(key)) texts.push(value);
    else if (Array.isArray(value)) for (const item of value) unread.push([key, item]);
    else if (isJsonObject(value)) for (const entry of Object.entries(value)) unread.push(entry);
  }
  return texts;
}

/** Where `message` repeats a long run of `written`. */
function* findRuns(message: string, written: string): Generator<[start: number, end: number]> {
  for (let block = 0; block + BLOCK <= message.length; block += BLOCK) {
    for (let tries = 0, found = -1; tries < MOST_TRIES; tries++) {
      found = written.indexOf(message.slice(block, block + BLOCK), found + 1);
      if (found === -1) break;
      let [start, end] = [block, block + BLOCK];
      while (start > 0 && message[start - 1] === written[found - block + start - 1]) start--;
      while (end < message.length && message[end] === written[found - block + end]) end++;
      if (end - start >= SHORTEST_RUN) yield [start, end];
    }
  }
}

/** Masks what an error's message repeats of the request, which not every provider puts in quotes. */
export function maskEchoes(message: string, request: JsonObject): string {
  const texts = listTexts(request);
  const characters = message.split("");
  for (const [start, end] of findRuns(message, texts.join("\0"))) characters.fill("\0", start, end);
  let masked = characters.join("");
  for (const text of texts) if (text.length >= SHORTEST_TEXT) masked = masked.replaceAll(text, "\0");
  return masked.replace(/\0+/g, "[quoted]");
}
