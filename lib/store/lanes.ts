import { AsyncLocalStorage } from "node:async_hooks";
import { Failure, isFailure } from "@/lib/failure";

/** Each kind of work has sessions of its own, so that none waits for another. More would only add to the peak memory. */
export const LANE_SESSIONS = {
  /** Pages, the API and commands. */
  requests: 4,
  /** The detectors' thread. */
  background: 2,
  /** Its look at the present, while the rest of its work is slow. */
  urgent: 2,
  jobs: 3,
  /** The fingerprints that all reads share. */
  snapshots: 2,
  /** Look-ups for a post. */
  ingest: 2,
  /** Inserts that touch many days, which are slow. */
  history: 2,
  health: 1,
} as const;
export type Lane = keyof typeof LANE_SESSIONS;

export interface Scope {
  lane: Lane;
  /** Aborts when nobody waits for the answers any more. It cancels reads, and never a write. */
  signal?: AbortSignal;
}

// The server and the routes are bundled apart, and must share one.
const shared = globalThis as { turnlogScope?: AsyncLocalStorage<Scope> };
shared.turnlogScope ??= new AsyncLocalStorage();
const scopes = shared.turnlogScope;

export function currentScope(): Scope {
  return scopes.getStore() ?? { lane: "requests" };
}

/** Every statement that `work` leads to runs in `lane`. */
export function inLane<Result>(lane: Lane, work: () => Result, signal?: AbortSignal): Result {
  return scopes.run({ lane, signal }, work);
}

/** For work that others wait for too, which must go on when the client that began it leaves. */
export function uncancelled<Result>(work: () => Result): Result {
  return inLane(currentScope().lane, work);
}

/** As in nginx's logs. No client ever sees it. */
const CLIENT_LEFT = 499;

export function clientLeft(): Failure {
  return new Failure(CLIENT_LEFT, "The client left before its answer.");
}

export function isClientLeft(error: unknown): boolean {
  return isFailure(error) && error.status === CLIENT_LEFT;
}
