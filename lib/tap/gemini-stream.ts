import { objectOf, objectsOf } from "@/lib/formats/json";
import type { StreamedReply } from "@/lib/formats/providers/streams";
import type { JsonObject } from "@/lib/records/types";

/** Gemini's word for a candidate that has not stopped. Its reader would skip one with no reason at all. */
export const NOT_FINISHED = "FINISH_REASON_UNSPECIFIED";

/** Keeps what is measured of a part. A picture's bytes are not. */
function reducePart({ text, thought, inlineData, functionCall }: JsonObject): JsonObject {
  // Vertex can send a call's arguments in pieces, of which only the first has the name.
  return { text, thought, inlineData: inlineData && {}, functionCall: objectOf(functionCall).name && {} };
}

/** Each chunk is a response of its own, with the next parts of each candidate and the usage so far. */
export function geminiReply(): StreamedReply {
  const head: JsonObject = {};
  const candidates = new Map<unknown, { ending: JsonObject; parts: JsonObject[] }>();
  return {
    take({ candidates: pieces, ...rest }) {
      Object.assign(head, rest);
      let hasOutput = false;
      for (const { index = 0, content, ...ending } of objectsOf(pieces)) {
        const candidate = candidates.getOrInsertComputed(index, () => ({ ending: {}, parts: [] }));
        for (const [name, value] of Object.entries(ending)) if (value) candidate.ending[name] = value;
        const parts = objectsOf(objectOf(content).parts);
        for (const part of parts) candidate.parts.push(reducePart(part));
        hasOutput ||= parts.length > 0 || Boolean(ending.finishReason);
      }
      return hasOutput;
    },
    body: () => ({
      ...head,
      candidates: Array.from(candidates.values(), ({ ending, parts }) => ({
        finishReason: NOT_FINISHED,
        ...ending,
        content: { parts },
      })),
    }),
  };
}
