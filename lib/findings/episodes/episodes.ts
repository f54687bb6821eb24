import type { Selection } from "@/lib/queries/dataset";
import { type GroupCounter, KeptTurns } from "@/lib/queries/findings/kept/kept-turns";
import { listPrices } from "@/lib/settings/prices";
import type { Settings } from "@/lib/settings/settings";
import { GroupCommit } from "@/lib/store/group-commit";
import type { Store } from "@/lib/store/store";
import { DETECTOR_NAMES } from "../evaluation/detectors";
import type { DetectorRun, Evaluation } from "../evaluation/evaluate";
import { longEpisodes, WEEK, type WeekEvaluator } from "../evaluation/week";
import { toTurnSets } from "../impacts";
import { ReadersMemory } from "../memory";
import { catchUp } from "./catch-up";
import { type Episode, listParts } from "./episode";
import { ImportWatch } from "./imports";
import { readInputs, weeksToJudge } from "./inputs";
import { joinWeeks } from "./join";
import { Rounds } from "./rounds";
import { type StoredWeek, StoredWeeks } from "./stored-weeks";
import { PATIENCE } from "./urgent-looks";

const MOST_WAITING = 1000;

/** What is stored, and how far it can be trusted. */
export interface Stored {
  /** The same list for as long as nothing in it changes. */
  episodes: readonly Episode[];
  /** When the latest week was judged. Null before the first time. */
  asOf: number | null;
  /** Each detector's latest run, or its latest failure if some week still has one. */
  runs: DetectorRun[];
}

interface Request {
  isAwaited: boolean;
  now?: number;
}

/** The one job that finds episodes, and the way to read what it found. */
export class Episodes {
  readonly memory = new ReadersMemory();
  readonly #weeks: StoredWeeks;
  readonly rounds = new Rounds();
  readonly #imports = new ImportWatch();
  readonly #stopping = new AbortController();
  /** One at a time. Whoever asks meanwhile shares the next, which starts after they asked. */
  readonly #queue = new GroupCommit<Request>((requests) => this.#catchUp(requests), MOST_WAITING);
  #joined: { weeks: readonly StoredWeek[]; episodes: readonly Episode[] } = { weeks: [], episodes: [] };
  readonly #kept: KeptTurns;
  readonly #counters = new WeakMap<readonly Episode[], Promise<GroupCounter>>();

  constructor(
    private readonly store: Store,
    private readonly settings: Settings,
    private readonly evaluateWeek: WeekEvaluator,
    private readonly patience = PATIENCE,
  ) {
    this.#weeks = new StoredWeeks(settings);
    this.#kept = new KeptTurns(async () => ({ ...(await store.snapshot()), prices: await listPrices(settings) }));
  }

  /** Resolves once what is stored covers every record that was acknowledged before the call. `now` stands in for the clock. */
  catchUp(now?: number): Promise<void> {
    return this.#queue.add([{ isAwaited: true, now }]);
  }

  /** The same in the background, where it gives way to a large import. */
  keepUp(): Promise<void> {
    return this.#queue.add([{ isAwaited: false }]);
  }

  #catchUp(requests: readonly Request[]): Promise<void> {
    const now = requests.at(-1)?.now;
    const isAwaited = requests.some((request) => request.isAwaited);
    const { store, settings, evaluateWeek, patience } = this;
    const work = {
      weeks: this.#weeks,
      imports: this.#imports,
      patience,
      evaluateWeek,
      readInputs: () => readInputs(store, settings, now ?? Date.now()),
    };
    return this.rounds.track(() => store.locks.hold("findings", () => catchUp(work, this.#stopping.signal, isAwaited)));
  }

  /** Ends the work after the week in hand. */
  stop(): void {
    this.#stopping.abort();
  }

  async read(): Promise<Stored> {
    const weeks = await this.#weeks.read();
    const before = this.#joined.weeks;
    if (weeks.length !== before.length || weeks.some((week, index) => week.episodes !== before[index]?.episodes)) {
      this.#joined = { weeks, episodes: joinWeeks(weeks) };
    }
    const latestFirst = weeks.toReversed().flatMap((week) => week.runs);
    const runs = DETECTOR_NAMES.flatMap((name) => {
      const own = latestFirst.filter(({ detector }) => detector === name);
      return own.find(({ error }) => error !== null) ?? own[0] ?? [];
    });
    return { episodes: this.#joined.episodes, asOf: weeks.at(-1)?.evaluatedAt ?? null, runs };
  }

  /** Counts the turns of episodes that `read` gave. Any change to the records gives a new list, and so a new counter. */
  counterFor(all: readonly Episode[]): Promise<GroupCounter> {
    return this.#counters.getOrInsertComputed(all, () => {
      const parts = all.flatMap((episode) => listParts(episode).map((part) => ({ ...part, where: episode.where })));
      const counter = this.#kept.counterFor(parts.flatMap(toTurnSets));
      counter.catch(() => this.#counters.delete(all));
      return counter;
    });
  }

  /** For filters that cut across places: the same detectors on only those turns. Nothing is stored. */
  async findAmong({ from, to, filters }: Selection, now: number): Promise<readonly Episode[]> {
    const inputs = await readInputs(this.store, this.settings, now);
    const { prices, given } = inputs;
    const weeks: (Evaluation & { start: number })[] = [];
    for (const start of weeksToJudge(inputs).filter((start) => start + WEEK > from && start < to)) {
      const carried = longEpisodes(weeks.at(-1)?.episodes ?? [], start);
      const request = { start, filters, detectors: DETECTOR_NAMES, carried, prices, given };
      const { episodes, runs } = await this.evaluateWeek(request);
      const failed = runs.find(({ error }) => error !== null);
      if (failed) throw new Error(`The detector ${failed.detector} failed: ${failed.error}`);
      weeks.push({ start, episodes, runs });
    }
    return joinWeeks(weeks);
  }
}
