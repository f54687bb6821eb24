/** A stream's first bytes, at least `count` unless it is shorter, and the whole stream again. */
export async function peek(
  chunks: AsyncIterable<Uint8Array>,
  count: number,
): Promise<[head: Buffer, whole: AsyncGenerator<Uint8Array>]> {
  const iterator = chunks[Symbol.asyncIterator]();
  const taken: Uint8Array[] = [];
  let size = 0;
  while (size < count) {
    const next = await iterator.next();
    if (next.done) break;
    taken.push(next.value);
    size += next.value.length;
  }
  async function* whole(): AsyncGenerator<Uint8Array> {
    try {
      yield* taken;
      for (let next = await iterator.next(); !next.done; next = await iterator.next()) yield next.value;
    } finally {
      await iterator.return?.();
    }
  }
  return [Buffer.concat(taken, Math.min(size, count)), whole()];
}
