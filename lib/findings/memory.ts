import { LRUCache } from "lru-cache";
import type { Targets } from "./actions";
import type { Episode } from "./episodes/episode";

const MOST_LISTED = 20_000;
const MOST_SEARCHES = 20;

/** What readers were shown lately, so that following a link or acting on a finding runs no detector again. */
export class ReadersMemory {
  /** For each finding's id, what an action on it applies to. */
  readonly listed = new LRUCache<string, Targets>({ max: MOST_LISTED });
  /** For each set of filters that cut across places, the episodes last found among their turns. */
  readonly foundAmong = new LRUCache<string, readonly Episode[]>({ max: MOST_SEARCHES });
}
