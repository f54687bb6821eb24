import { LRUCache } from "lru-cache";
import { overlaps, type SpanNode } from "@/lib/store/span-tree";
import type { Span } from "@/lib/time/units";
import type { Dataset } from "../../dataset";
import { union } from "../spans";
import { awaitsRetries, listEdges, nameRule, type Source, TOTAL_ROWS, type TurnSet } from "../turn-sets";
import { chunksIn } from "./chunks";
import { type Lines, readLines } from "./lines";

/** What an entry takes besides its lines. */
const BYTES_PER_ENTRY = 600;

/** What a place's lines in one chunk must tell apart. */
interface Distinctions {
  sets: readonly TurnSet[];
  /** Changes with their rules, the times at which they cut totals, and the fates that they ask for. */
  key: string;
}

/** The moment that a count is of. */
export interface Moment {
  steps: readonly SpanNode[];
  /** Every set that may be asked about. Lines are read for all at once, so that no later question needs a query. */
  setsIn(place: number): readonly TurnSet[];
  /** Changes with a chunk's records, and with prices. */
  version(chunk: SpanNode): string;
  /** Changes with the other records that settle what became of its broken turns. */
  fates(chunk: Span): string;
  readData(): Promise<Dataset>;
}

interface KeptChunk {
  version: string;
  places: Map<number, { key: string; lines: Lines }>;
}

/** The places whose lines are wanted in each chunk. */
export type Wanted = Map<SpanNode, Set<number>>;
export type Fetched = Map<SpanNode, Map<number, Lines>>;

function measure({ places }: KeptChunk): number {
  return places.values().reduce((bytes, { lines }) => bytes + BYTES_PER_ENTRY + 1.2 * lines.figures.byteLength, 1);
}

/** Keeps the lines of one source in memory, each for as long as its records and rules stay the same. */
export class Shelf {
  readonly #chunks: LRUCache<string, KeptChunk>;
  /** The entries that are known to fit each moment, which saves working that out at every read. */
  readonly #fitting = new WeakMap<Moment, WeakSet<object>>();
  /** One query at a time, so that readers who want the same lines share it. */
  #lastQuery: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly source: Source,
    private readonly limits: { bytes: number; rowsPerQuery: number },
  ) {
    this.#chunks = new LRUCache({ maxSize: limits.bytes, sizeCalculation: (chunk) => Math.ceil(measure(chunk)) });
  }

  #distinguish(moment: Moment, chunk: Span, place: number): Distinctions {
    const sets = moment.setsIn(place).filter((set) => overlaps(set.span, chunk) && this.source.answers(set));
    const edges = this.source === TOTAL_ROWS ? listEdges(sets).filter((at) => at > chunk.from && at < chunk.to) : [];
    const fates = sets.some(awaitsRetries) ? [moment.fates(chunk)] : [];
    return { sets, key: [...new Set([...sets.map(nameRule), ...edges, ...fates])].sort().join() };
  }

  #keptOf(moment: Moment, chunk: SpanNode): KeptChunk {
    const [kept, version] = [this.#chunks.get(`${chunk.from} ${chunk.to}`), moment.version(chunk)];
    return kept?.version === version ? kept : { version, places: new Map() };
  }

  /** Adds what is kept to `fetched`, and answers the rest. */
  #take(moment: Moment, wanted: Wanted, fetched: Fetched): Wanted {
    const fitting = this.#fitting.getOrInsertComputed(moment, () => new WeakSet());
    const missing: Wanted = new Map();
    for (const [chunk, places] of wanted) {
      const [kept, found] = [this.#keptOf(moment, chunk), fetched.getOrInsertComputed(chunk, () => new Map())];
      for (const place of places) {
        const entry = kept.places.get(place);
        if (entry && !fitting.has(entry) && entry.key === this.#distinguish(moment, chunk, place).key)
          fitting.add(entry);
        if (entry && fitting.has(entry)) found.set(place, entry.lines);
        else missing.getOrInsertComputed(chunk, () => new Set()).add(place);
      }
    }
    return missing;
  }

  async #query(moment: Moment, batch: Wanted, fetched: Fetched): Promise<void> {
    const entries = [...this.#take(moment, batch, fetched)].flatMap(([chunk, places]) =>
      [...places].map((place) => ({ chunk, place, ...this.#distinguish(moment, chunk, place) })),
    );
    if (entries.length === 0) return;
    const byChunk = Map.groupBy(entries, ({ chunk }) => chunk);
    const chunks = [...byChunk.keys()].sort((a, b) => a.from - b.from);
    const starts = chunks.map(({ from }) => from);
    const steps = chunksIn(moment.steps, chunks).map(({ from }) => from);
    const edges = listEdges([...new Set(entries.flatMap(({ sets }) => sets))]);
    const cuts = this.source === TOTAL_ROWS ? [...new Set([...starts, ...steps, ...edges])] : undefined;
    cuts?.sort((a, b) => a - b);

    const linesOf = await readLines(await moment.readData(), this.source, widen(entries), starts, cuts);
    for (const [chunk, own] of byChunk) {
      const { version, places } = this.#keptOf(moment, chunk);
      for (const { place, key } of own) {
        const lines = linesOf(place, chunk.from);
        places.set(place, { key, lines });
        fetched.get(chunk)?.set(place, lines);
      }
      // A new object, since the cache measures each only once.
      this.#chunks.set(`${chunk.from} ${chunk.to}`, { version, places });
    }
  }

  async fetch(moment: Moment, wanted: Wanted): Promise<Fetched> {
    const fetched: Fetched = new Map();
    let rows = 0;
    const missing = [...this.#take(moment, wanted, fetched)].sort(([a], [b]) => a.from - b.from);
    const batches = Map.groupBy(missing, ([chunk]) => {
      rows += chunk.rows;
      return Math.floor(rows / this.limits.rowsPerQuery);
    });
    for (const batch of batches.values()) {
      const query = this.#lastQuery.then(() => this.#query(moment, new Map(batch), fetched));
      this.#lastQuery = query.catch(() => undefined);
      await query;
    }
    return fetched;
  }
}

/** Each rule over the whole of each chunk that it touches, in as few sets as that takes. */
function widen(entries: readonly { chunk: Span; place: number; sets: readonly TurnSet[] }[]): TurnSet[] {
  const uses = entries.flatMap(({ chunk, place, sets }) => sets.map((set) => ({ chunk, place, set })));
  return [...Map.groupBy(uses, ({ place, set }) => `${place} ${nameRule(set)}`).values()].flatMap((alike) =>
    alike.slice(0, 1).flatMap(({ place, set }) => {
      const rule = { ...set.rule, except: undefined };
      const places = set.places.filter(({ key }) => key === place);
      return union(alike.map(({ chunk }) => chunk)).map((span) => ({ ...set, rule, places, span }));
    }),
  );
}
