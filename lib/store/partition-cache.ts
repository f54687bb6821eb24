import { inLane } from "./lanes";

/** Each partition of a table, with a hash of the names of its parts. */
export type PartitionVersions = ReadonlyMap<string, string>;

/**
 * Keeps what was read from each partition until its parts change. Parts are immutable, so this is
 * never stale, whoever wrote them.
 */
export class PartitionCache<Value> {
  #entries = new Map<string, { version: string; batch: Promise<ReadonlyMap<string, Value>> }>();

  constructor(private readonly load: (partitions: string[]) => Promise<ReadonlyMap<string, Value>>) {}

  async read(versions: PartitionVersions): Promise<Value[]> {
    for (const [partition, { version }] of this.#entries) {
      if (versions.get(partition) !== version) this.#entries.delete(partition);
    }
    const missing = [...versions].filter(([partition]) => !this.#entries.has(partition));
    if (missing.length > 0) {
      const batch = inLane("snapshots", () => this.load(missing.map(([partition]) => partition)));
      batch.catch(() => this.#entries.clear());
      for (const [partition, version] of missing) this.#entries.set(partition, { version, batch });
    }
    const values = [...this.#entries].map(async ([partition, { batch }]) => (await batch).get(partition));
    return (await Promise.all(values)).filter((value) => value !== undefined);
  }
}
