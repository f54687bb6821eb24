/** Where a program runs. Every record carries these. */
export interface Place {
  service?: string | undefined;
  env?: string | undefined;
  /** The process or host. */
  instance?: string | undefined;
  /** The code path. */
  route?: string | undefined;
  /** The release. */
  version?: string | undefined;
  /** By default, told from the address that is called. */
  provider?: string | undefined;
  session?: string | undefined;
}

/** What only the app knows of a call. */
export interface Labels extends Place {
  user?: string | number | undefined;
  /** Shared by the calls that serve one user action. By default, by a call and its retries. */
  request_id?: string | number | undefined;
  trace_id?: string | undefined;
  /** For a retry that the app makes with another request. The SDK's own retries count on from it. */
  attempt?: number | undefined;
  purpose?: string | undefined;
  billing?: "paid" | "free" | "refunded" | undefined;
  /** What the user was charged for the action, in your own unit. */
  charged?: number | undefined;
  /** The window that the app really uses for this call. */
  context_window?: number | undefined;
  /** For an app that calls no `startup`. */
  declared_window?: number | undefined;
  tags?: Record<string, string | number | boolean | undefined> | undefined;
}

/** Any labels among the options hold for every call. */
export interface Options extends Labels {
  /** Turnlog's address. */
  url: string | URL | undefined;
  /** An ingest key. Without it or `url`, the client warns and logs nothing. */
  key: string | undefined;
  /** Makes the app's calls, and posts the records. By default, the global `fetch`. */
  fetch?: typeof fetch | undefined;
  /** How many records are held while Turnlog is away. By default, 10,000. */
  maxQueued?: number | undefined;
  /** Told of whatever goes wrong. By default, `console.warn`. */
  onWarning?: ((message: string) => void) | undefined;
}

export interface Settings extends Place {
  /** By default, they hold for every model. */
  model?: string | undefined;
  context_window?: number | undefined;
  max_output_tokens?: number | undefined;
  compact_at?: number | undefined;
}

/** A refund or charge for the action with `request_id` or `turn_id`, or else the plan of `user`. */
export interface Billing extends Pick<Labels, "service" | "env" | "user" | "request_id" | "billing" | "charged"> {
  /** The provider's id for a reply. */
  turn_id?: string | undefined;
  /** When it happened or began. By default, now. */
  ts?: Date | string | number | undefined;
}

export interface Compaction extends Place {
  model?: string | undefined;
  tokens_before?: number | undefined;
  tokens_after?: number | undefined;
}

export interface Marker extends Place {
  title: string;
}

export interface Flushed {
  /** Records that Turnlog has not taken yet. They stay queued. */
  unsent: number;
  /** Records that this client has given up on since it was made. */
  dropped: number;
}

/** None of these throws or rejects, except with the error of the app's own call. */
export interface Turnlog {
  /** Give it to an SDK. Each call to a model becomes a turn, and any other request is only passed on. */
  fetch: typeof fetch;
  /** Labels every call that `work` makes, however deep or late. An inner `with` adds to an outer one. */
  with<Result>(labels: Labels, work: () => Result): Result;
  /** What the program declares as it starts. */
  startup(settings: Settings): void;
  /** What its config says now, where that may have changed since the start. */
  config(settings: Settings): void;
  /** Inside `with`, a record that names no action or user is about that `request_id`. */
  billing(record: Billing): void;
  compaction(record: Compaction): void;
  /** A deploy or a fix, which is drawn on every chart. */
  marker(record: Marker): void;
  /** Sends the records of the calls that have ended, and waits for Turnlog for up to `milliseconds` (5,000). */
  flush(milliseconds?: number): Promise<Flushed>;
}

export declare function turnlog(options: Options): Turnlog;
