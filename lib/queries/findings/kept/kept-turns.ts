import { hash } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { SpanNode } from "@/lib/store/span-tree";
import type { Span } from "@/lib/time/units";
import type { Dataset } from "../../dataset";
import { fatesFingerprint } from "../../fates";
import { countGroups, type Group, NO_TURNS, type TurnCount } from "../impact";
import { union } from "../spans";
import { FAULT_ROWS, RAW_ROWS, type Source, TOTAL_ROWS, type TurnSet } from "../turn-sets";
import { type Chunks, chunksIn, cutIntoChunks, MOST_RAW_ROWS } from "./chunks";
import { NO_LINES } from "./lines";
import { isRaw, type Oversize, planCount, RAW_WITHOUT_FATES, type Reading, splitAtWholeDays } from "./plan";
import { type Moment, Shelf, type Wanted } from "./shelf";
import { Tally } from "./tally";

const MEGABYTE = 2 ** 20;

/** Counts each group, with no turn or user twice in one. */
export type GroupCounter = (groups: readonly Group[], oversize: Oversize) => Promise<TurnCount[]>;

type Placed = Reading & { chunks: SpanNode[] };

/** The turns of stored episodes, held in memory so that any range can be counted without asking the engine. */
export class KeptTurns {
  readonly #shelves = new Map<Source, Shelf>([
    [FAULT_ROWS, new Shelf(FAULT_ROWS, { bytes: 128 * MEGABYTE, rowsPerQuery: 5_000_000 })],
    [TOTAL_ROWS, new Shelf(TOTAL_ROWS, { bytes: 16 * MEGABYTE, rowsPerQuery: 20_000_000 })],
    [RAW_WITHOUT_FATES, new Shelf(RAW_WITHOUT_FATES, { bytes: 32 * MEGABYTE, rowsPerQuery: 500_000 })],
    [RAW_ROWS, new Shelf(RAW_ROWS, { bytes: 16 * MEGABYTE, rowsPerQuery: 500_000 })],
  ]);

  constructor(
    private readonly readData: () => Promise<Dataset>,
    private readonly mostRawRows: number = MOST_RAW_ROWS,
  ) {}

  /** Counts any parts of these sets, as the records stand now. Later turns are left to the next counter. */
  async counterFor(all: readonly TurnSet[]): Promise<GroupCounter> {
    const { days, prices } = await this.readData();
    const { mostRawRows } = this;
    const readData = async (): Promise<Dataset> => ({ ...(await this.readData()), prices });

    const chunks = cutIntoChunks(days, mostRawRows);
    const byPlace = new Map<number, TurnSet[]>();
    for (const set of all) for (const { key } of set.places) byPlace.getOrInsert(key, []).push(set);
    const priceList = hash("sha256", JSON.stringify(prices));
    const fates = new Map<Span, string>();
    const moment: Moment = {
      steps: chunks.steps,
      setsIn: (place) => byPlace.get(place) ?? [],
      version: (chunk) => `${priceList} ${chunk.fingerprint}`,
      fates: (chunk) => fates.getOrInsertComputed(chunk, () => String(fatesFingerprint({ days }, chunk))),
      readData,
    };

    const middles = new LRUCache<string, Tally>({ maxSize: 32 * MEGABYTE, sizeCalculation: ({ bytes }) => bytes });
    const withChunks = (readings: readonly Reading[]): Placed[] =>
      readings.map((reading) => ({ ...reading, chunks: findChunks(chunks, reading) }));

    return async (groups, oversize) => {
      const plans = groups.map((sets) => {
        const { readings, onlyLatest } = planCount(sets, { days, steps: chunks.steps, mostRawRows }, oversize);
        // Ranges slide, so most share their whole days with the one before.
        const { middle, ends } = splitAtWholeDays(readings, oversize.range);
        const key = JSON.stringify(middle.map(({ source, place, rules }) => [source === TOTAL_ROWS, place, rules]));
        const known = middles.get(key);
        const parts = { middle: known ? [] : withChunks(middle), ends: withChunks(ends) };
        const placed = [...parts.middle, ...parts.ends];
        // A minute of a flood has too many turns to hold, so the engine counts those.
        const isFlood = placed.some(
          ({ source, chunks }) => isRaw(source) && chunks.some(({ rows }) => rows > MOST_RAW_ROWS),
        );
        return { ...parts, key, known, onlyLatest, wanted: isFlood ? [] : placed, asked: isFlood ? sets : [] };
      });
      const asked = plans.map((plan) => plan.asked);
      const [addUp, floods] = await Promise.all([
        this.#prepare(
          moment,
          plans.flatMap(({ wanted }) => wanted),
        ),
        asked.flat().length > 0 ? countGroups(await readData(), {}, asked, mostRawRows) : [],
      ]);
      return plans.map(({ middle, ends, key, known, onlyLatest, asked }, index) => {
        if (asked.length > 0) return floods[index] ?? NO_TURNS;
        const base = known ?? addUp(middle);
        middles.set(key, base);
        return { ...addUp(ends, base).count, onlyLatest };
      });
    };
  }

  /** Fetches the lines of all the readings, and answers what adds up any of them. */
  async #prepare(
    moment: Moment,
    all: readonly Placed[],
  ): Promise<(readings: readonly Placed[], base?: Tally) => Tally> {
    const fetching = [...this.#shelves].map(async ([source, shelf]) => {
      const wanted: Wanted = new Map();
      for (const { chunks, place } of all.filter((reading) => reading.source === source)) {
        for (const chunk of chunks) wanted.getOrInsertComputed(chunk, () => new Set()).add(place);
      }
      return [source, await shelf.fetch(moment, wanted)] as const;
    });
    const fetched = new Map(await Promise.all(fetching));
    return (readings, base) => {
      const tally = new Tally(base);
      for (const { source, place, rules, chunks } of readings) {
        for (const chunk of chunks) tally.add(fetched.get(source)?.get(chunk)?.get(place) ?? NO_LINES, rules, chunk);
      }
      return tally;
    };
  }
}

function findChunks({ small, large }: Chunks, { source, rules }: Reading): SpanNode[] {
  return chunksIn(isRaw(source) ? small : large, union(rules.flatMap(({ spans }) => spans)));
}
