import type { JsonObject } from "@/lib/records/types";
import { Tally } from "@/lib/sources/tally";
import type { Store } from "@/lib/store/store";
import { Batch } from "./batch";
import { decompressed } from "./decompress";
import type { Verdict } from "./entry-reader";
import { FrameReader, type KnownSources, type Listener } from "./frame-reader";
import type { Frame } from "./framer";
import { framesOf, framingOf } from "./frames";
import { readContextOf } from "./read-context";
import { IngestReport } from "./report";

const RECORDS_PER_WRITE = 10_000;

/** What ingest reads and keeps about the senders, beside their records. */
export interface Sources extends KnownSources {
  /** Set where the sender's key is tied to one service. */
  onlyService?: string;
  note(tally: Tally): void;
}

const NO_SOURCES: Sources = {
  mappings: new Map(),
  note: () => undefined,
};

/** One request's way from verdicts to disk. It reads ahead by at most one write. */
class Intake implements Listener {
  readonly report = new IngestReport();
  readonly tally = new Tally();
  #batch = new Batch();
  #writing: Promise<void> = Promise.resolve();

  constructor(private readonly store: Store) {}

  hear(verdict: Verdict, lineNumber: number, line: JsonObject | string | undefined): void {
    this.report.count(verdict, lineNumber);
    this.tally.count(verdict, line);
    if (verdict.kind === "accepted") for (const arrival of verdict.arrivals) this.#batch.add(arrival);
  }

  async pause(): Promise<void> {
    if (this.#batch.size >= RECORDS_PER_WRITE) await this.#startWrite();
  }

  async finish(): Promise<void> {
    await this.#startWrite();
    await this.#writing;
  }

  async #startWrite(): Promise<void> {
    await this.#writing;
    this.#writing = this.#batch.writeTo(this.store);
    // The failure is thrown where the write is next awaited; until then it must not count as unhandled.
    this.#writing.catch(() => undefined);
    this.#batch = new Batch();
  }
}

type Frames = AsyncIterable<Iterable<Frame>> | Iterable<Iterable<Frame>>;

/** Reads frames and resolves once every accepted record is on disk. */
export async function ingestFrames(
  store: Store,
  frames: (warn: (message: string) => void) => Frames,
  query: URLSearchParams,
  sources: Sources,
): Promise<IngestReport> {
  const intake = new Intake(store);
  const warn = (message: string): void => intake.report.warn(message);
  const reader = new FrameReader(readContextOf(query, warn, sources.onlyService), sources, intake);
  for await (const some of frames(warn)) await reader.read(some);
  await intake.finish();
  sources.note(intake.tally);
  return intake.report;
}

/** The same for a posted body. `encoding` is its Content-Encoding. */
export function ingest(
  store: Store,
  body: AsyncIterable<Uint8Array>,
  query: URLSearchParams,
  sources = NO_SOURCES,
  encoding = "",
): Promise<IngestReport> {
  const framing = framingOf(query, sources.mappings);
  return ingestFrames(store, (warn) => framesOf(decompressed(body, encoding), { ...framing, warn }), query, sources);
}
