/** 16 MB. With ten million ids in it, about one other id in 500 passes for one of them. */
const BITS = 2 ** 27;
const PROBES = 6;

/** A Bloom filter: a set of ids, in a fixed amount of memory, that now and then claims one which it was never given. */
export class IdFilter {
  #words: Uint32Array | undefined;

  add(id: string): void {
    this.#words ??= new Uint32Array(BITS / 32);
    probe(this.#words, id, true);
  }

  mayHave(id: string | undefined): boolean {
    return id !== undefined && this.#words !== undefined && probe(this.#words, id, false);
  }
}

/** Whether all of the id's bits are set. With `sets`, it sets them. */
function probe(words: Uint32Array, id: string, sets: boolean): boolean {
  const text = id.toWellFormed();
  let [position, step] = [0x811c9dc5, 0x9747b28c];
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    position = Math.imul(position ^ code, 0x01000193);
    step = Math.imul(step ^ (step >>> 15) ^ code, 0x5bd1e995);
  }
  for (let probes = 0; probes < PROBES; probes++) {
    position = (Math.imul(position ^ (position >>> 16), 0x85ebca6b) + step) | 0;
    const bit = position >>> 5;
    const [word, mask] = [words[bit >>> 5] ?? 0, 1 << (bit & 31)];
    if (sets) words[bit >>> 5] = word | mask;
    else if ((word & mask) === 0) return false;
  }
  return true;
}
