import { createRequire } from "node:module";
import type { Call } from "../calls";

export interface CallOptions {
  signal: AbortSignal;
  headers?: Record<string, string>;
  /** For the package to make its requests with. */
  fetch?: typeof fetch;
  /** Told of each event of a stream. */
  onEvent(event: unknown): void;
}

/** Makes a call as an app would, at the provider's base URL. It gives what the app could log, or throws. */
export type Client = (url: string, call: Call, options: CallOptions) => Promise<unknown>;

/** Packages are loaded late and as CommonJS, so that an instrumentation can patch them first. */
export const load = createRequire(import.meta.url);

/** A retry would be a second call. */
export const CONNECTION = { apiKey: "stand-in", maxRetries: 0 };

export async function readEvents(stream: AsyncIterable<unknown>, { onEvent }: CallOptions): Promise<void> {
  for await (const event of stream) onEvent(event);
}
