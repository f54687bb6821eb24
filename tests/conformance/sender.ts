import type { ExpectStatic } from "vitest";
import type { Api, Call } from "./calls";
import type { CallOptions } from "./clients/client";
import type { Gap } from "./gaps";
import type { Reasons } from "./reasons";
import type { Made } from "./run-sender";

export interface Place {
  providerUrl: string;
  turnlogUrl: string;
  key: string;
  service: string;
}

/** Fields that the app gave a call, by which its turn is found. */
export type Labels = Record<string, string>;

export interface App {
  /** Makes the call and reports it, however it ends. */
  send(call: Call, options: CallOptions): Promise<Labels>;
  /** Resolves once Turnlog has everything. */
  stop?(): Promise<unknown>;
}

/** A way of getting calls to Turnlog. */
export interface Channel {
  /** As docs/clients.md has it. */
  title: string;
  /** It is run once with each of these sets of environment variables. */
  setups?: Record<string, (place: Place) => Record<string, string>>;
  /** Runs in a process of its own. */
  start(place: Place): Promise<App>;
  /** The fields that this channel adds to a call's turn. */
  expect?(made: Made, matchers: ExpectStatic): object;
  /** What every sender that uses it lacks. */
  gaps: Gap[];
}

/** The default export of each file in `senders`. */
export interface Sender {
  /** As docs/clients.md has it. */
  title: string;
  apis: readonly Api[];
  channel: Channel;
  env?: Record<string, string>;
  /** Where it has words of its own for the provider's stop reasons. */
  reasons?: Partial<Record<Api, Reasons>>;
  gaps: Gap[];
}
