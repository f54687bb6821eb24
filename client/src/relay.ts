/** The reply is read this far ahead of the app, so that its times are the provider's and not those of a slow reader. */
const READ_AHEAD = 4 * 2 ** 20;

/** None of these may throw. */
export interface Listener {
  onChunk(chunk: Uint8Array): void;
  onEnd(): void;
  /** If it gives a promise, the body is read on until that settles. */
  onCancel(): Promise<unknown> | undefined;
  onError(error: unknown): void;
}

/** A constructed response has no address, and would refuse some statuses that a server can send. */
function rebuild(original: Response, body: ReadableStream | null): Response {
  const { url, redirected, type, status, statusText, ok, headers } = original;
  const response = new Response(body, { headers });
  const clone = (): Response => rebuild(original, Response.prototype.clone.call(response).body);
  const kept = Object.entries({ url, redirected, type, status, statusText, ok, headers, clone });
  for (const [name, value] of kept) Object.defineProperty(response, name, { value, configurable: true });
  return response;
}

/**
 * The same response, whose body `listener` sees on its way to the app. A `clone` would not do: while it is being read,
 * the app's cancel would not reach the provider, which would go on generating and billing.
 */
export function relay(
  response: Response,
  body: ReadableStream<Uint8Array>,
  listener: Listener,
  signal?: AbortSignal | null,
): Response {
  const reader = body.getReader();
  let failure: { error: unknown } | undefined;
  let isCancelled = false;
  // This also hears of an abort while nothing is being read.
  reader.closed.catch(listener.onError);

  async function read(): Promise<Uint8Array | undefined> {
    try {
      const { done, value } = await reader.read();
      if (done) listener.onEnd();
      else listener.onChunk(value);
      return value;
    } catch (error) {
      failure = { error };
    }
  }

  async function pull(controller: ReadableByteStreamController): Promise<void> {
    let chunk = failure ? undefined : await read();
    while (chunk?.length === 0) chunk = await read();
    if (isCancelled) return;
    // Enqueuing takes the buffer away from its owner, so it gets a copy.
    if (chunk) controller.enqueue(new Uint8Array(chunk));
    else if (!failure) {
      controller.close();
      controller.byobRequest?.respond(0);
    }
    // An error empties the queue, so it waits until the app has read what came before it.
    else if (controller.desiredSize === READ_AHEAD || signal?.aborted) controller.error(failure.error);
  }

  async function readOn(): Promise<void> {
    while (await read());
  }

  async function cancel(reason: unknown): Promise<void> {
    isCancelled = true;
    const wanted = listener.onCancel();
    const stop = (): Promise<void> => reader.cancel(reason).catch(() => undefined);
    if (!wanted) return stop();
    void wanted.then(stop);
    void readOn();
  }

  return rebuild(response, new ReadableStream({ type: "bytes", pull, cancel }, { highWaterMark: READ_AHEAD }));
}
