import type { z } from "zod";
import type { Notice } from "../notice";

/** What a request depends on besides its notice. */
export interface Sending {
  secret: string | null;
  /** The same on every attempt at one delivery. */
  messageId: string;
  now: number;
}

export interface Outgoing {
  body: string;
  headers?: Record<string, string>;
}

/** Sent in order, and all again on a retry. */
export type Requests = readonly [Outgoing, ...Outgoing[]];

export interface Reply {
  status: number;
  text: string;
}

/** What a reply adds to its HTTP status. */
export interface Reading {
  /** The service's own word for what went wrong. */
  detail?: string;
  /** Overrules the status. */
  result?: "retried" | "failed";
}

/** How one kind of receiver is spoken to. Pure: `post` does the sending. */
export interface Service {
  requests(notice: Notice, sending: Sending): Requests;
  read?(reply: Reply): Reading;
  /** The least time between two messages to one channel. */
  pause: number;
  /** It holds an alert open until told otherwise, and being told disturbs nobody. */
  keepsAlerts?: boolean;
  /** For a receiver that forgets an alert unless it is repeated. */
  reminder?(notices: readonly Notice[], now: number): Outgoing;
}

/** The reply's JSON, if it has this shape. */
export function replyAs<Schema extends z.ZodType>(schema: Schema, { text }: Reply): z.output<Schema> | undefined {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
