let last = 0;

/** Epoch microseconds that never repeat or run backwards in this process. */
export function nextMicrosecond(): number {
  last = Math.max(last + 1, Date.now() * 1000 + Math.floor(Math.random() * 1000));
  return last;
}

export function catchUpWith(microsecond: number): void {
  last = Math.max(last, microsecond);
}
