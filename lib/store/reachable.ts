import type { Engine } from "./engine";
import { inLane } from "./lanes";
import { askEachShard } from "./shards";
import { sql } from "./sql";

/** Fails unless every shard answers for its turns. It waits for no read, and costs the same however much is stored. */
export async function confirmReachable(engine: Engine): Promise<void> {
  await inLane("health", () => askEachShard(engine, sql`SELECT 1 FROM turns WHERE 0`));
}
