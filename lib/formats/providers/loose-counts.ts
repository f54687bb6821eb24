import type { Draft } from "@/lib/records/fields";
import type { JsonObject } from "@/lib/records/types";
import { readUsage } from "../usage";

/** Reads a body that has no usage object. Its counts lie beside text, which may be under a name such as `prompt`. */
export function readLooseCounts(body: JsonObject): Draft {
  return readUsage(Object.fromEntries(Object.entries(body).filter(([name]) => /count$/i.test(name))));
}
