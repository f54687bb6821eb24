/** Drops letter case and separators, so that `stopReason` and `Stop Reason` are one name. */
export function fold(name: string): string {
  return name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s_.-]+/g, "");
}

const MOST_REMEMBERED = 4096;
const LONGEST_REMEMBERED = 256;

/** Remembers answers for the few spellings that a sender repeats on every line. */
export function remembered<T extends object | string | null>(read: (text: string) => T): (text: string) => T {
  const known = new Map<string, T>();
  return (text) => {
    let answer = known.get(text);
    if (answer === undefined) {
      answer = read(text);
      if (known.size >= MOST_REMEMBERED) known.clear();
      if (text.length <= LONGEST_REMEMBERED) known.set(text, answer);
    }
    return answer;
  };
}

/** Finds which of `words` a text spells, whatever its case and separators. */
export function matcherOf<Word extends string>(words: readonly Word[]): (text: string) => Word | null {
  const byFolded = new Map(words.map((word) => [fold(word), word]));
  return remembered((text) => byFolded.get(fold(text)) ?? null);
}
