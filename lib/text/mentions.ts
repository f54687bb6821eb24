/** A letter or digit of a script that puts spaces between words, as a class for a pattern with the `v` flag. */
export const WORD_CHARACTER = String.raw`[[\p{L}\p{N}]--[\p{sc=Han}\p{sc=Hangul}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]]`;

/** Anywhere but between two characters of one word. */
const EDGE = `(?:(?<!${WORD_CHARACTER})|(?!${WORD_CHARACTER}))`;

/** Finds any of the names in any letter case, the longest first, but not within a longer word. */
export function mentionsOf(names: readonly string[]): RegExp {
  const choices = names.toSorted((a, b) => b.length - a.length).map((name) => RegExp.escape(name));
  return new RegExp(names.length === 0 ? "(?!)" : `${EDGE}(?:${choices.join("|")})${EDGE}`, "giv");
}
