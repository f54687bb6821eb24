/** Keeps replicas from doing one thing at once. It does not keep apart the callers within one process. */
export interface Locks {
  /** Waits for its turn. */
  hold<Result>(name: string, work: () => Promise<Result>): Promise<Result>;
  /** Does nothing while another replica is at it. */
  unlessHeld(name: string, work: () => Promise<void>): Promise<void>;
}

export const ONLY_REPLICA: Locks = { hold: (_, work) => work(), unlessHeld: (_, work) => work() };
