/** Keeps replicas from doing one thing at once. It does not keep apart the callers within one process. */
export interface Locks {
  /** Waits for its turn. */
  hold<Result>(name: string, work: () => Promise<Result>): Promise<Result>;
  /** Does nothing while another replica is at it. */
  unlessHeld(name: string, work: () => Promise<void>): Promise<void>;
}

export const ONLY_REPLICA: Locks = { hold: (_, work) => work(), unlessHeld: (_, work) => work() };

/** Gives a way to run work one piece at a time, in this process and across replicas. */
export function takingTurns(locks: Locks, name: string): <Result>(work: () => Promise<Result>) => Promise<Result> {
  let last: Promise<unknown> = Promise.resolve();
  return (work) => {
    const result = last.then(() => locks.hold(name, work));
    last = result.catch(() => undefined);
    return result;
  };
}
