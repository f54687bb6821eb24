import { hash, randomBytes } from "node:crypto";

/** For a key, link or session. The prefix lets scanners, and the masking of error texts, know one. */
export function newSecret(): string {
  return `tl_${randomBytes(24).toString("hex")}`;
}

/** What is stored in a secret's place. These are long and random, so a slow hash would add nothing. */
export function digestOf(secret: string): string {
  return hash("sha256", secret);
}
