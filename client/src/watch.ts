import { rootCause } from "@/lib/failure";
import { objectOf, textOf } from "@/lib/formats/json";
import { apiOf } from "@/lib/tap/apis";
import type { Ending, SeenCall } from "@/lib/tap/measure";
import { assertMeasurable, ReplyReader } from "@/lib/tap/reply-reader";
import { parseRequest } from "@/lib/tap/request-facts";
import { describeUnmeasured, type Warn } from "@/lib/tap/warnings";
import { SECOND } from "@/lib/time/units";
import { relay } from "./relay";

/** Up to this much of a reply is put aside, and parsed only once the app has had all of it. */
const MOST_UNPARSED = 2 ** 16;
const WAIT_FOR_ERROR_BODY = 2 * SECOND;

type Input = Parameters<typeof fetch>[0];
type Body = string | Uint8Array;

/** A call, with the body by which its retries are known. */
export type WatchedCall = SeenCall & { body?: Body };

/** Copies what the call will use up, or the app may write over. */
async function copyBody(request: Request | undefined, body: RequestInit["body"]): Promise<Body> {
  if (typeof body === "string") return body;
  if (body instanceof Blob || body instanceof ArrayBuffer || ArrayBuffer.isView(body))
    return new Response(body).bytes();
  if (body) throw new Error("its body is a stream or a form");
  return request?.clone().bytes() ?? "";
}

/** Follows one call to a model. While the app waits it only takes notes, and `read` does the work afterwards. */
export class Watch {
  readonly #seen: Omit<SeenCall, "ending" | "endedAt">;
  readonly #signal: AbortSignal | null | undefined;
  #body: Body | undefined;
  readonly #lastByte = Promise.withResolvers<void>();
  #unparsed: [chunk: Uint8Array, arrivedAt: number][] = [];
  #unparsedBytes = 0;
  #reader: ReplyReader | undefined;
  #end: Pick<SeenCall, "ending" | "endedAt" | "errorCode"> | undefined;

  /** Undefined for a request that calls no model. */
  static start(
    input: Input,
    init: RequestInit | undefined,
    warn: Warn,
    onEnd: (watch: Watch) => void,
  ): Watch | undefined {
    const request = typeof input === "object" && "url" in input ? input : undefined;
    const address =
      (init?.method ?? request?.method)?.toUpperCase() === "POST" && URL.parse(request?.url ?? String(input));
    const api = address && apiOf(address);
    return api ? new Watch({ api, address }, request, init, warn, onEnd) : undefined;
  }

  private constructor(
    target: Pick<SeenCall, "api" | "address">,
    request: Request | undefined,
    init: RequestInit | undefined,
    private readonly warn: Warn,
    private readonly onEnd: (watch: Watch) => void,
  ) {
    const headers = new Headers(init?.headers ?? request?.headers);
    this.#seen = { ...target, header: (name) => headers.get(name), ts: Date.now(), startedAt: performance.now() };
    this.#signal = init?.signal ?? request?.signal;
    copyBody(request, init?.body).then(
      (body) => {
        this.#body = body;
      },
      (error) => warn(describeUnmeasured("request", error)),
    );
  }

  /** Gives the response that the app is to have. */
  answer(response: Response): Response {
    try {
      this.#seen.status = response.status;
      const { body } = response;
      if (body && typeof body.getReader !== "function") throw new Error("its body is not a web stream");
      this.#reader = new ReplyReader(this.#seen.api, response.headers.get("content-type"));
      if (body) return this.#relayBody(response, body);
    } catch (error) {
      this.#stopReading(error);
    }
    this.#finish("whole");
    return response;
  }

  fail(error: unknown): void {
    const { name } = objectOf(this.#signal?.aborted ? this.#signal.reason : error);
    const isLeft = this.#signal?.aborted || name === "AbortError";
    // Only the code is kept, since a message may hold the address and a key in it.
    const code = textOf(objectOf(rootCause(error)).code);
    this.#finish(name === "TimeoutError" ? "timed out" : isLeft ? "left" : "lost", code);
  }

  /** All that was seen, once the call has ended. */
  async read(): Promise<WatchedCall> {
    await this.#lastByte.promise;
    this.#parse();
    const end = this.#end ?? { ending: "left", endedAt: performance.now() };
    const call: WatchedCall = { ...this.#seen, ...end, reply: this.#reader?.finish(), body: this.#body };
    try {
      assertMeasurable(call.body?.length ?? 0);
      if (call.body !== undefined) call.request = parseRequest(call.body);
    } catch (error) {
      this.warn(describeUnmeasured("request", error));
    }
    return call;
  }

  #relayBody(response: Response, body: ReadableStream<Uint8Array>): Response {
    const { promise: lastByte, resolve } = this.#lastByte;
    const listener = {
      onChunk: (chunk: Uint8Array) => this.#take(chunk),
      onEnd: () => this.#finish("whole"),
      onError: (error: unknown) => this.fail(error),
      // An SDK that is about to retry throws the body away, but the turn needs the error that is in it.
      onCancel: () => (response.ok ? void this.#finish("left") : lastByte),
    };
    const relayed = relay(response, body, listener, this.#signal);
    if (!response.ok) {
      // A refusal ends with its status, since its retry may begin before the body has come.
      this.#noteEnd("whole");
      const timer = setTimeout(resolve, WAIT_FOR_ERROR_BODY);
      void lastByte.then(() => clearTimeout(timer));
    }
    return relayed;
  }

  #noteEnd(ending: Ending, errorCode?: string): void {
    if (this.#end) return;
    this.#end = { ending, errorCode, endedAt: performance.now() };
    this.onEnd(this);
  }

  #finish(ending: Ending, errorCode?: string): void {
    this.#noteEnd(ending, errorCode);
    this.#lastByte.resolve();
  }

  #take(chunk: Uint8Array): void {
    if (!this.#reader) return;
    this.#unparsed.push([chunk, performance.now()]);
    this.#unparsedBytes += chunk.length;
    if (this.#unparsedBytes > MOST_UNPARSED) this.#parse();
  }

  #parse(): void {
    try {
      for (const [chunk, arrivedAt] of this.#unparsed) this.#reader?.take(chunk, arrivedAt);
    } catch (error) {
      this.#stopReading(error);
    }
    this.#unparsed = [];
    this.#unparsedBytes = 0;
  }

  #stopReading(error: unknown): void {
    this.#reader = undefined;
    this.warn(describeUnmeasured("reply", error));
  }
}
