import { createParser } from "eventsource-parser";
import { objectOf, unquoted } from "@/lib/formats/json";
import { outermostValues } from "@/lib/formats/json-scan";
import { STREAMED_REPLIES, type StreamedReply } from "@/lib/formats/providers/streams";
import type { JsonObject } from "@/lib/records/types";
import type { Api } from "./apis";
import { geminiReply } from "./gemini-stream";

/** A larger body still reaches the caller whole, but is not measured. */
const LARGEST_MEASURED = 64 * 2 ** 20;
const KEPT_TAIL = 4096;

export function assertMeasurable(bytes: number): void {
  if (bytes > LARGEST_MEASURED) throw new Error(`it is over ${LARGEST_MEASURED / 2 ** 20} MiB`);
}

export const STREAMS: Record<Api, () => StreamedReply> = { ...STREAMED_REPLIES, gemini: geminiReply };

export interface Reply {
  /** As much as came, in its unstreamed shape. */
  body: JsonObject;
  streamed: boolean;
  /** When a stream first brought something that the model generated, by `performance.now()`. */
  firstTokenAt?: number;
}

/** Gemini's OpenAI-style route puts an error in a list. */
export function parseBody(text: string): JsonObject {
  return objectOf([unquoted(text)].flat()[0]);
}

/** Tells JSON from a stream by the first character, since some backends send no `Content-Type`, or the wrong one. */
export class ReplyReader {
  readonly #stream: StreamedReply;
  readonly #decoder = new TextDecoder();
  readonly #events = createParser({ onEvent: ({ data }) => this.#takeEvent(unquoted(data)) });
  #streamed: boolean;
  #size = 0;
  #opening: string | undefined;
  #json = "";
  #tail = "";
  #arrivedAt: number | undefined;
  #firstObjectAt: number | undefined;
  #firstTokenAt: number | undefined;

  constructor(
    private readonly api: Api,
    contentType: string | null | undefined,
  ) {
    this.#stream = STREAMS[api]();
    this.#streamed = contentType?.includes("text/event-stream") ?? false;
  }

  /** Takes the next decoded bytes. It throws once there are too many. */
  take(chunk: Uint8Array, arrivedAt: number): void {
    this.#size += chunk.length;
    assertMeasurable(this.#size);
    this.#arrivedAt = arrivedAt;
    const text = this.#decoder.decode(chunk, { stream: true });
    this.#opening ??= text.trimStart()[0];
    if (this.#opening === "{" || this.#opening === "[") {
      this.#json += text;
      if (text.includes("{")) this.#firstObjectAt ??= arrivedAt;
    } else {
      this.#events.feed(text);
      this.#tail = (this.#tail + text).slice(-KEPT_TAIL);
    }
  }

  finish(): Reply {
    this.#events.feed("\n\n");
    // Without `alt=sse`, Gemini streams its chunks as one JSON list.
    if (this.api === "gemini" && this.#opening === "[") {
      this.#arrivedAt = this.#firstObjectAt;
      for (const chunk of outermostValues(this.#json.trimStart().slice(1))) this.#takeEvent(unquoted(chunk));
    } else if (this.#json !== "" || !this.#streamed) return { body: parseBody(this.#json), streamed: false };
    const body = this.#stream.body();
    // Gemini breaks off a stream with an error in bare JSON.
    body.error ??= parseBody(this.#tail.split(/\n\r?\n(?=\{)/).at(-1) ?? "").error;
    return { body, streamed: true, firstTokenAt: this.#firstTokenAt };
  }

  #takeEvent(event: unknown): void {
    this.#streamed = true;
    if (this.#stream.take(objectOf(event))) this.#firstTokenAt ??= this.#arrivedAt;
  }
}
