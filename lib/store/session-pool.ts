/** A session runs one statement at a time, and a second would block a libuv thread, so callers wait here, in order. */
export class SessionPool<Session> {
  readonly #idle: Session[];
  readonly #waiting = new Set<(session: Session) => void>();

  constructor(readonly sessions: readonly Session[]) {
    this.#idle = [...sessions];
  }

  /** If `signal` aborts first, the caller leaves the queue and `work` never starts. */
  async use<Result>(work: (session: Session) => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    signal?.throwIfAborted();
    const session = this.#idle.pop() ?? (await this.#nextFree(signal));
    try {
      return await work(session);
    } finally {
      const [next] = this.#waiting;
      if (next) next(session);
      else this.#idle.push(session);
    }
  }

  #nextFree(signal: AbortSignal | undefined): Promise<Session> {
    return new Promise((resolve, reject) => {
      const take = (session: Session): void => {
        this.#waiting.delete(take);
        signal?.removeEventListener("abort", leave);
        resolve(session);
      };
      const leave = (): void => {
        this.#waiting.delete(take);
        reject(signal?.reason);
      };
      this.#waiting.add(take);
      signal?.addEventListener("abort", leave);
    });
  }
}
