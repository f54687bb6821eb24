import { hash } from "node:crypto";
import { countOf } from "../json";
import type { Apart, Counts } from "../usage";

export function hasUsage({ input, output, cacheRead, cacheWrite }: Counts): boolean {
  return Boolean(input || output || cacheRead || cacheWrite);
}

/**
 * Agents have changed what their input and output include, from release to release and from provider to provider.
 * The way of counting that adds up to the total is the true one. `usual` stands where none does.
 */
export function apartByTotal(counts: Counts, usual: Apart): Apart {
  const count = (name: keyof Counts): number => countOf(counts[name]) ?? 0;
  const sum = ({ cache, reasoning }: Apart): number =>
    count("input") +
    count("output") +
    (cache ? count("cacheRead") + count("cacheWrite") : 0) +
    (reasoning ? count("reasoning") : 0);
  const ways = [usual.cache, !usual.cache].flatMap((cache) =>
    [usual.reasoning, !usual.reasoning].map((reasoning) => ({ cache, reasoning })),
  );
  return ways.find((way) => sum(way) === count("total")) ?? usual;
}

/** An id for a call that its agent gives none, from what tells it apart. Stored ids were made so: it must not change. */
export function deriveId(agent: string, marks: string): string {
  return `${agent}-${hash("sha256", marks, "base64url").slice(0, 16)}`;
}
