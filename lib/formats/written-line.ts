import { spellingOf } from "@/lib/records/fields";
import type { JsonObject } from "@/lib/records/types";
import { AS_WRITTEN } from "./as-written";
import { type Entry, holdsRecord } from "./entries";
import { objectOf } from "./json";

// Stored ids were made by these rules, so any change to them makes resent lines count twice.

const CONTAINER_KEYS = /^(?:kubernetes|docker|container_(?:id|name|created_at)|logtag|_p)$/;

/** Each shipper's sign, and the keys of its own, which can differ when it reads a file again. */
const SHIPPERS: readonly [hasSign: (object: JsonObject) => unknown, keys: RegExp][] = [
  [(vector) => vector.source_type, /^(?:source_type|file|offset|host|stream|image|label)$/],
  [
    (elastic) => elastic["@version"] ?? elastic["@metadata"] ?? objectOf(elastic.agent).ephemeral_id,
    /^(?:@version|@metadata|agent|cloud|container|ecs|host|input|log|path)$/,
  ],
  [(journal) => journal.MESSAGE, /^_/],
  [(docker) => typeof docker.log === "string", /^(?:stream|source|file|path|offset|attrs)$/],
  [(container) => container.kubernetes ?? container.docker ?? container.container_id, CONTAINER_KEYS],
];

function dropShipperKeys(object: JsonObject): JsonObject {
  let kept = object;
  for (const [hasSign, keys] of SHIPPERS) {
    if (!hasSign(object)) continue;
    // Elastic's `event` says when the line was read. A program's own is a word.
    const isShippers = ([key, value]: [string, unknown]): boolean =>
      keys.test(key) || CONTAINER_KEYS.test(key) || (key === "event" && typeof value === "object");
    kept = Object.fromEntries(Object.entries(kept).filter((pair) => !isShippers(pair)));
  }
  return kept;
}

/**
 * What the program wrote, which a made-up id hashes. It is the same whatever a mapping reads. Where the line is no
 * record by itself, the object around it may be the program's too, so its keys count as well.
 */
export function findWrittenLine(entry: Entry): JsonObject {
  const { line, layers } = entry;
  const written = typeof line === "string" ? { line } : AS_WRITTEN in line ? line : dropShipperKeys(line);
  if (layers === undefined || holdsRecord(entry)) return written;
  const around = layers
    .filter(({ isCopy }) => !isCopy)
    .flatMap(({ object, key }) => Object.entries(dropShipperKeys(object)).filter(([each]) => each !== key))
    .filter(([key]) => spellingOf(key)?.field !== "ts");
  return around.length === 0 ? written : { ...written, "\0around": Object.fromEntries(around) };
}
