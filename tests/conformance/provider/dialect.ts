import type { Failure, Reply } from "../calls";

export interface Answer extends Reply {
  id: string;
  model: string;
  /** In epoch seconds. */
  created: number;
}

/** How one API writes its answers. */
export interface Dialect {
  path: string;
  idPrefix: string;
  writeBody(answer: Answer): object;
  writeEvents(answer: Answer, request): object[];
  /** As a server-sent event. */
  frame(event): string;
  /** What follows the last event. */
  closing?: string;
  writeError(failure: Failure): object;
}

export const REFUSAL = "I cannot help with that.";

/** Streams send text in several deltas. */
export const splitText = (text: string): string[] => text.match(/.{1,15}/g) ?? [];

export const frameByType = (event: { type: string }) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`;

export const writeOpenAiError = ({ message, type, code }: Failure) => ({
  error: { message, type, param: null, code: code ?? null },
});
