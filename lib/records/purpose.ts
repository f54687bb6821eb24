import { UNRATED_PURPOSES } from "./outcome";
import { matcherOf, remembered } from "./spelling";

const knownPurpose = matcherOf([...UNRATED_PURPOSES, "compaction"]);

/** Writes a purpose in snake case, so that `chatTitle` and `Chat title` are one. */
export const normalPurpose: (text: string) => string = remembered(
  (text) =>
    knownPurpose(text) ??
    text
      .trim()
      .replace(/(\p{Ll})(\p{Lu})/gu, "$1_$2")
      .replace(/[\s_.-]+/g, "_")
      .toLowerCase(),
);
